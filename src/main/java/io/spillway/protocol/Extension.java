package io.spillway.protocol;

/** The answer to a file on flash that asks to write more. */
public final class Extension {
  /** At least the bytes that the file needs, or 0 if it must leave flash. */
  public final long grantedBytes;

  public Extension(long grantedBytes) {
    this.grantedBytes = grantedBytes;
  }

  public boolean isRefused() {
    return grantedBytes == 0;
  }
}
