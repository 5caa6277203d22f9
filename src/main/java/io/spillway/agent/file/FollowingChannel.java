package io.spillway.agent.file;

import io.spillway.agent.client.Quietly;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;

/** Reads a file that this JVM is still writing, and follows it when it is rescued. */
public final class FollowingChannel extends ForwardingChannel {
  private final Reads reads;
  private final File name;
  private final PlacedStream writer;
  private File path;
  private FileChannel file;

  public FollowingChannel(Reads reads, File name, PlacedStream writer) throws IOException {
    this.reads = reads;
    this.name = name;
    this.writer = writer;
    synchronized (writer) {
      path = writer.path();
      file = open();
    }
  }

  // A rescue changes the path before any byte is written to the copy alone.
  @Override
  synchronized FileChannel file() throws IOException {
    if (isOpen() && !path.equals(writer.path())) {
      long position = file.position();
      FileChannel old = file;
      synchronized (writer) {
        file = open().position(position);
        path = writer.path();
      }
      Quietly.close(old);
    }
    return file;
  }

  private FileChannel open() throws IOException {
    FileInputStream checked = reads.open(name, false);
    return (checked != null ? checked : new FileInputStream(name)).getChannel();
  }
}
