package io.spillway.agent;

import io.spillway.protocol.Kind;
import java.io.File;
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
  public void closed(long sizeBytes) {
    block.partitionBytes = sizeBytes;
  }
}
