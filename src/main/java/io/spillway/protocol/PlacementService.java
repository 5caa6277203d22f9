package io.spillway.protocol;

import org.jspecify.annotations.Nullable;

/**
 * All that an agent can ask the NodeManager, and tell it. A question returns null when the service
 * does not answer, which is not the same as a refusal.
 *
 * <p>A volume is named by its position in the {@link Ticket}, and a set of candidate volumes has
 * one bit for each. The agent numbers its own leases. A call about a lease repeats its kind and its
 * volume, so that a NodeManager that has restarted can take the lease up again.
 */
public interface PlacementService {
  int NO_VOLUME = -1;

  /** A set of volumes has one bit for each. */
  int MAX_VOLUMES = Long.SIZE;

  /** The largest size that a call carries, which keeps the NodeManager's sums from wrapping. */
  long MAX_BYTES = 1L << 48;

  /** Reports of deleted files may wait for the next call until they add up to this much. */
  long URGENT_FREED_BYTES = 1 << 20;

  /**
   * Asks where a new file goes, and starts its lease.
   *
   * @param hintBytes the size that the writer expects, or 0
   * @param homeVolume the hard disk on which the file would need no link, or {@link #NO_VOLUME}
   */
  @Nullable Placement place(int lease, Kind kind, long hintBytes, long candidates, int homeVolume);

  /** Asks for a hard disk, under a new lease, for a file that its first volume cannot hold. */
  @Nullable Placement placeAgain(int lease, Kind kind, long sizeBytes, long candidates);

  /** Reports as {@link #wrote} does, then asks for at least {@code neededBytes} more on flash. */
  @Nullable Extension extend(int lease, Kind kind, int volume, long writtenBytes, long neededBytes);

  /** Reports the bytes written under a lease since its last report. */
  void wrote(int lease, Kind kind, int volume, long writtenBytes);

  /** Reports as {@link #wrote} does, then ends a lease that this many files have used. */
  void release(int lease, Kind kind, int volume, long writtenBytes, long files);

  /**
   * Reports that an open file of this size has left its lease's volume. The agent reports the old
   * lease's last bytes before this call, and reports the copy as written under the new lease.
   */
  void rescued(int lease, Kind kind, int volume, long sizeBytes);

  /** Reports a deleted file. */
  void freed(Kind kind, int volume, long sizeBytes);

  /** Reports that a spill has been renamed to be its task's output. */
  void promoted(int volume, long sizeBytes);

  /**
   * Asks whether output should leave flash.
   *
   * @param busy whether the JVM is running tasks
   * @param knowsLastUse whether the agent knows when each of its outputs was last used
   */
  @Nullable MoveOrder poll(boolean busy, boolean knowsLastUse);

  /** Asks for a hard disk to move an output to. It starts no lease, and promises nothing. */
  @Nullable Placement placeMove(long sizeBytes, long candidates);

  /**
   * Reports that an output has been moved.
   *
   * @param toVolume the hard disk that has it now, or {@link #NO_VOLUME} if that is unknown
   */
  void moved(int fromVolume, int toVolume, long sizeBytes);

  /** Asks what the agent has written since it last asked, and why it went where it did. */
  @Nullable WrittenBytes takeWritten();

  /** Reports that something went wrong in the agent, this many times. */
  void fault(Fault fault, long times);
}
