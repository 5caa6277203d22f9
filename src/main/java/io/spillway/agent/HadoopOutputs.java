package io.spillway.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.spillway.protocol.Kind;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** The application's MapReduce and Tez output on flash, whichever of its containers wrote it. */
final class HadoopOutputs {
  private static final int INDEX_RECORD_BYTES = 24;
  private static final int INDEX_CHECKSUM_BYTES = 8;

  private final AppDirs dirs;
  private final HadoopFiles files;

  HadoopOutputs(AppDirs dirs, HadoopFiles files) {
    this.dirs = dirs;
    this.files = files;
  }

  List<ColdFile> list(int volume) {
    List<String> outputDirs = new ArrayList<>();
    outputDirs.add("output");
    for (String name : AppDirs.namesIn(dirs.appDir(volume))) {
      if (name.startsWith("dag_")) {
        outputDirs.add(name + "/output");
      }
    }
    List<ColdFile> outputs = new ArrayList<>();
    for (String outputDir : outputDirs) {
      for (String attempt : AppDirs.namesIn(new File(dirs.appDir(volume), outputDir))) {
        String name = outputDir + '/' + attempt + "/file.out";
        if (HadoopNames.kindOf(name) == Kind.OUTPUT) {
          outputs.add(new Output(volume, name));
        }
      }
    }
    return outputs;
  }

  private final class Output implements ColdFile {
    private final int volume;
    private final String name;
    private final File file;

    Output(int volume, String name) {
      this.volume = volume;
      this.name = name;
      file = new File(dirs.appDir(volume), name);
    }

    // Its writer may be another JVM, so only its index can say that all of it is there.
    @Override
    public boolean isReady(long idleMillis) {
      if (!Files.isRegularFile(file.toPath(), NOFOLLOW_LINKS)) {
        return false;
      }
      for (int other = 0; other < dirs.count(); other++) {
        File index = new File(dirs.appDir(other), name + ".index");
        if (index.isFile()) {
          return file.length() > 0 && endOfLastSegment(index) == file.length();
        }
      }
      return false;
    }

    @Override
    public Anchor anchor() {
      return AllocatedName.ofFinished(file, dirs, files.reserveOn(volume));
    }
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
