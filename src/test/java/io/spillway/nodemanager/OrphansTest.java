package io.spillway.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.protocol.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class OrphansTest {
  private static final String DEAD = "container_1_0001_01_000002";
  private static final String LIVE = "container_1_0001_01_000003";

  @TempDir Path flash;
  @TempDir Path hdd;

  @Test
  void findsOnlyAFinishedContainersFilesThatHaveNoLink() throws IOException {
    Path linked = stored(DEAD, "0c+shuffle_1_2_0.data+a-1");
    Path subdir = Files.createDirectories(hdd.resolve("blockmgr-ab/0c"));
    Files.createSymbolicLink(subdir.resolve("shuffle_1_2_0.data"), linked);
    Path unlinked = stored(DEAD, "0c+shuffle_1_3_0.data+a-2");
    Path spill = stored(DEAD, "0c+temp_local_77+a-3");
    Files.createSymbolicLink(subdir.resolve("temp_local_77"), spill);
    stored(LIVE, "0c+shuffle_1_4_0.data+a-4");
    stored(DEAD, "not ours");

    assertThat(orphans()).containsExactlyInAnyOrder(unlinked, spill);
  }

  @Test
  void doesNotFollowALinkPutInPlaceOfTheStore(@TempDir Path victim) throws IOException {
    Files.createFile(Files.createDirectory(victim.resolve("blockmgr-ab")).resolve("0c+rdd_1_1+a"));
    Files.createSymbolicLink(Files.createDirectory(flash.resolve(Store.DIR)).resolve(DEAD), victim);

    assertThat(orphans()).isEmpty();
  }

  @Test
  void findsTheDirsThatSweepingHasEmptied() throws IOException {
    Path file = stored(DEAD, "0c+rdd_1_1+a");
    Files.delete(file);

    assertThat(orphans()).containsExactly(file.getParent());
  }

  private List<Path> orphans() {
    List<Path> found = new ArrayList<>();
    new Orphans(Arrays.asList(flash, hdd), LIVE::equals, found::add).findIn(flash);
    return found;
  }

  private Path stored(String container, String name) throws IOException {
    Path dir = flash.resolve(Store.DIR).resolve(container).resolve("blockmgr-ab");
    return Files.createFile(Files.createDirectories(dir).resolve(name));
  }
}
