package io.spillway.bench;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import io.spillway.testing.Cluster;
import io.spillway.testing.Processes;
import io.spillway.testing.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The ways to give a node's local dirs to YARN. */
enum Layout {
  /** Stock YARN on the hard disks. */
  HDD,
  /** Stock YARN with flash listed beside them. */
  MIXED,
  /** Stock YARN on flash alone. */
  FLASH,
  /** Stock YARN on mergerfs pools that fill flash first. */
  MERGERFS,
  SPILLWAY;

  /** Makes fresh local dirs, and the settings of a node that uses them. */
  Configuration prepare(Cluster cluster, Disks disks, Undo undo) throws Exception {
    Path flash = fresh(disks.flash, undo);
    List<Path> hdds = new ArrayList<>();
    for (Path hdd : disks.hdds) {
      hdds.add(fresh(hdd, undo));
    }
    List<Path> dirs = new ArrayList<>();
    if (this == MERGERFS) {
      for (Path hdd : hdds) {
        dirs.add(pool(flash, hdd, cluster.home, undo));
      }
    } else {
      dirs.addAll(this == HDD ? ImmutableList.of() : ImmutableList.of(flash));
      dirs.addAll(this == FLASH ? ImmutableList.of() : hdds);
    }
    Configuration settings = cluster.nodeSettings(flash);
    settings.set(
        YarnConfiguration.NM_LOCAL_DIRS, dirs.stream().map(Path::toString).collect(joining(",")));
    if (this != SPILLWAY) {
      settings.set(YarnConfiguration.NM_AUX_SERVICES, "mapreduce_shuffle");
      settings.unset(YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS);
    }
    return settings;
  }

  private static Path fresh(Path disk, Undo undo) throws IOException {
    Path dir = Files.createDirectory(disk.resolve("yarn"));
    undo.delete(dir);
    return dir;
  }

  private static Path pool(Path flash, Path hdd, Path home, Undo undo) throws Exception {
    Path pool = Files.createTempDirectory(home, "pool");
    Path branch = Files.createDirectory(flash.resolve(pool.getFileName()));
    String options =
        "category.create=ff,moveonenospc=true,allow_other,use_ino,cache.files=off,minfreespace="
            + flash.toFile().getTotalSpace() / 10;
    Processes.run("mergerfs", "-o", options, branch + ":" + hdd, pool);
    undo.unmount(pool);
    return pool;
  }
}
