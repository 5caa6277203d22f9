package io.spillway.placement;

/** How full a volume may get. */
public final class Ceiling {
  public static final long NO_SIZE = Long.MAX_VALUE;

  private final double share;
  private final long minFreeBytes;
  private final double marginShare;
  final long sizeBytes;

  /**
   * Creates a ceiling from three limits. The lowest of them applies.
   *
   * @param share the part of the filesystem that may be used, whoever fills it
   * @param minFreeBytes the space to leave free, with {@code marginShare} of the filesystem on top
   * @param sizeBytes the most that may lie in the volume's own dir, or {@link #NO_SIZE}
   */
  public Ceiling(double share, long minFreeBytes, double marginShare, long sizeBytes) {
    this.share = share;
    this.minFreeBytes = minFreeBytes;
    this.marginShare = marginShare;
    this.sizeBytes = sizeBytes;
  }

  public boolean isSize() {
    return sizeBytes != NO_SIZE;
  }

  long ofFilesystem(long capacityBytes) {
    long leavingFree = (long) (capacityBytes * (1 - marginShare)) - minFreeBytes;
    return Math.max(0, Math.min((long) (capacityBytes * share), leavingFree));
  }
}
