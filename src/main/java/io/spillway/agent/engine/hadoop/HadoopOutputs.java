package io.spillway.agent.engine.hadoop;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.file.Outputs;
import io.spillway.agent.file.Placer;
import io.spillway.protocol.Kind;
import io.spillway.protocol.MoveOrder;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The application's MapReduce and Tez output on flash, whichever of its containers wrote it. */
final class HadoopOutputs implements Outputs {
  private static final int INDEX_RECORD_BYTES = 24;
  private static final int INDEX_CHECKSUM_BYTES = 8;

  private final AppDirs dirs;

  HadoopOutputs(Placer placer) {
    dirs = placer.dirs;
  }

  @Override
  public List<File> list(MoveOrder order) {
    File flash = dirs.appDir(order.volume);
    List<String> outputDirs = new ArrayList<>();
    outputDirs.add("output");
    for (String name : AppDirs.namesIn(flash)) {
      if (name.startsWith("dag_")) {
        outputDirs.add(name + "/output");
      }
    }
    List<File> names = new ArrayList<>();
    for (String outputDir : outputDirs) {
      for (String attempt : AppDirs.namesIn(new File(flash, outputDir))) {
        String path = outputDir + '/' + attempt + "/file.out";
        File name = holdsOutput(new File(flash, outputDir + '/' + attempt)) ? find(path) : null;
        if (name != null && HadoopNames.kindOf(path) == Kind.OUTPUT) {
          names.add(name);
        }
      }
    }
    return names;
  }

  // Its writer may be another JVM, so only its index can say that all of it is there.
  @Override
  public boolean isCold(File name, long idleMillis) {
    File index = find(dirs.relativePathOf(name) + ".index");
    return index != null && name.length() > 0 && endOfLastSegment(index) == name.length();
  }

  @Override
  public boolean knowsLastUse() {
    return false;
  }

  /** Asking flash first spares the hard disks a search for every output that has already moved. */
  private static boolean holdsOutput(File dirOnFlash) {
    for (String name : AppDirs.namesIn(dirOnFlash)) {
      if (name.startsWith("file.out+")) {
        return true;
      }
    }
    return false;
  }

  private @Nullable File find(String path) {
    for (int volume = 0; volume < dirs.count(); volume++) {
      File name = new File(dirs.appDir(volume), path);
      if (!dirs.isFlash(volume) && name.isFile()) {
        return name;
      }
    }
    return null;
  }

  // An index is a record for each partition, of offset, raw length and length, and then a checksum.
  private static long endOfLastSegment(File index) {
    try (RandomAccessFile in = new RandomAccessFile(index, "r")) {
      if (in.length() % INDEX_RECORD_BYTES != INDEX_CHECKSUM_BYTES) {
        return -1;
      }
      in.seek(in.length() - INDEX_CHECKSUM_BYTES - INDEX_RECORD_BYTES);
      long offset = in.readLong();
      in.readLong();
      return offset + in.readLong();
    } catch (IOException e) {
      return -1;
    }
  }
}
