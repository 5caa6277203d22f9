package io.spillway.fetch;

/** What one reducer reads of one output. */
public final class Block {
  /** A larger block is never copied through memory. */
  public static final int MAX_COPIED_BYTES = 2 << 20;

  public final String path;
  public final long offset;
  public final long length;

  public Block(String path, long offset, long length) {
    this.path = path;
    this.offset = offset;
    this.length = length;
  }

  public long end() {
    return offset + length;
  }
}
