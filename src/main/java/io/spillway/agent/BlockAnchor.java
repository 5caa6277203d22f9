package io.spillway.agent;

import io.spillway.protocol.Kind;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;

/** The anchor of a Spark file: its bytes are in the store, and its name leads there. */
final class BlockAnchor implements Anchor {
  private final BlockFile block;
  private final AppDirs dirs;
  private File location;

  BlockAnchor(BlockFile block, File location, AppDirs dirs) {
    this.block = block;
    this.location = location;
    this.dirs = dirs;
  }

  @Override
  public File location() {
    return location;
  }

  @Override
  public File newLocation(int hdd) {
    return SparkNames.inStore(block, hdd, dirs);
  }

  @Override
  public void switchTo(File copy) throws IOException {
    if (block.kind == Kind.PARTITION) {
      block.partition = copy;
    } else {
      Links.replace(block.name(), copy, new File(block.getPath() + '.' + dirs.unique()));
    }
    location.delete();
    location = copy;
  }

  @Override
  public void closed(long sizeBytes) throws IOException {
    block.partitionBytes = sizeBytes;
    // Spark waits for ever on its own lock if a block that it has just stored cannot be read.
    if (block.kind == Kind.CACHE && location.length() < sizeBytes) {
      throw new FileNotFoundException(location + " was lost while it was being written");
    }
  }
}
