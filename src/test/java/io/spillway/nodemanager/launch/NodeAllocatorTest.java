package io.spillway.nodemanager.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.testing.LocalService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.util.DiskChecker.DiskErrorException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class NodeAllocatorTest {
  private static final String DIRS = "yarn.nodemanager.good-local-dirs";

  @TempDir Path home;
  private final Configuration conf = new Configuration(false);
  private LocalService service;
  private LocalDirAllocator allocator;

  @BeforeEach
  void start() throws IOException {
    service = new LocalService(home, home, 2, "100m");
    conf.set(DIRS, String.join(",", service.dirs));
    allocator = LaunchParts.allocator(new LocalDirAllocator(DIRS), service);
  }

  @AfterEach
  void stop() throws IOException {
    service.close();
  }

  @Test
  void controlFilesTakeTheHardDisksInTurn() throws IOException {
    assertThat(Arrays.asList(place("nmPrivate/a/x"), place("nmPrivate/a/x")))
        .containsExactlyInAnyOrder(home + "/hdd1/nmPrivate/a/x", home + "/hdd2/nmPrivate/a/x");
  }

  @Test
  void aDiskOnWhichTheDirCannotBeMadeIsPassedOver() throws IOException {
    Files.createFile(home.resolve("hdd1/nmPrivate"));

    assertThat(Arrays.asList(place("nmPrivate/a/x"), place("nmPrivate/a/y")))
        .allMatch(path -> path.startsWith(home + "/hdd2/"));
  }

  @Test
  void whenNothingHasRoomTheCallerGetsHadoopsException() {
    assertThatThrownBy(() -> allocator.getLocalPathForWrite("filecache", Long.MAX_VALUE, conf))
        .isInstanceOf(DiskErrorException.class)
        .hasMessageContaining("Could not find any valid local directory");
  }

  private String place(String name) throws IOException {
    return allocator.getLocalPathForWrite(name, conf).toString();
  }
}
