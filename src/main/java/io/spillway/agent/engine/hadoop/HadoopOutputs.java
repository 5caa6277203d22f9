package io.spillway.agent.engine.hadoop;

import io.spillway.agent.client.AppDirs;
import io.spillway.agent.file.Outputs;
import io.spillway.agent.file.Placer;
import io.spillway.protocol.Kind;
import io.spillway.protocol.MoveOrder;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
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
        String path = outputDir + '/' + attempt + '/' + HadoopNames.OUTPUT;
        File name =
            holdsOutput(new File(flash, outputDir + '/' + attempt), HadoopNames.kindOf(path))
                ? find(path)
                : null;
        if (name != null) {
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
  private static boolean holdsOutput(File dirOnFlash, @Nullable Kind byName) {
    for (String name : AppDirs.namesIn(dirOnFlash)) {
      if (byName == Kind.OUTPUT
          ? name.startsWith(HadoopNames.OUTPUT + '+')
          : HadoopNames.isUnmerged(name)) {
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
  // Tez gives an empty partition the offset 0, so the last record may not be the last segment.
  private static long endOfLastSegment(File index) {
    long indexBytes = index.length();
    if (indexBytes % INDEX_RECORD_BYTES != INDEX_CHECKSUM_BYTES) {
      return -1;
    }
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(new FileInputStream(index)))) {
      long end = 0;
      for (long records = indexBytes / INDEX_RECORD_BYTES; records > 0; records--) {
        long offset = in.readLong();
        in.readLong();
        end = Math.max(end, offset + in.readLong());
      }
      return end;
    } catch (IOException e) {
      return -1;
    }
  }
}
