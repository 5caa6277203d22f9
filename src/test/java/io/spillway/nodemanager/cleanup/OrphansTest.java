package io.spillway.nodemanager.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.store.Stamp;
import io.spillway.store.Store;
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
    link(stored(DEAD, "shuffle_1", "shuffle_1_2_0.data"));
    Path unlinked = stored(DEAD, "shuffle_1", "shuffle_1_3_0.data");
    Path spill = link(stored(DEAD, Store.PRIVATE_GROUP, "temp_local_77"));
    stored(LIVE, "shuffle_1", "shuffle_1_4_0.data");
    Files.createFile(unlinked.resolveSibling("not ours"));

    assertThat(orphans()).containsExactlyInAnyOrder(unlinked, spill.getParent());
  }

  @Test
  void aShuffleThatHasBeenRemovedIsOneDeletion() throws IOException {
    link(stored(DEAD, "shuffle_1", "shuffle_1_2_0.data"));
    Path last = null;
    for (int map = 0; map < 100; map++) {
      last = stored(DEAD, "shuffle_2", "shuffle_2_" + map + "_0.data");
    }

    assertThat(orphans()).containsExactly(last.getParent());
  }

  @Test
  void aContainerOfWhichNothingIsNeededIsOneDeletion() throws IOException {
    stored(DEAD, "shuffle_1", "shuffle_1_2_0.data");
    stored(DEAD, "rdd_1", "rdd_1_1");

    assertThat(orphans()).containsExactly(flash.resolve(Store.DIR).resolve(DEAD));
  }

  @Test
  void readsTheFirstVersionOfTheStore() throws IOException {
    Path dir = Files.createDirectories(flash.resolve("spillway-v1/" + DEAD + "/blockmgr-ab"));
    link(Files.createFile(dir.resolve("0c+shuffle_1_2_0.data+5epfbo-ebx7y3vkyxz8")));
    Path unlinked = Files.createFile(dir.resolve("0c+shuffle_1_3_0.data+5epfbo-ebx7y3vkyxz9"));

    assertThat(orphans()).containsExactly(unlinked);
  }

  @Test
  void doesNotFollowALinkPutInPlaceOfTheStore(@TempDir Path victim) throws IOException {
    Files.createFile(Files.createDirectory(victim.resolve("blockmgr-ab")).resolve("0c+rdd_1_1+a"));
    Files.createSymbolicLink(Files.createDirectory(flash.resolve(Store.DIR)).resolve(DEAD), victim);

    assertThat(orphans()).isEmpty();
  }

  private List<Path> orphans() {
    List<Path> found = new ArrayList<>();
    new Orphans(Arrays.asList(hdd), LIVE::equals, found::add).findIn(flash);
    return found;
  }

  private Path link(Path stored) throws IOException {
    Path name = hdd.resolve("blockmgr-ab/" + Store.linkOf(stored.getFileName().toString()));
    Files.createDirectories(name.getParent());
    Files.createSymbolicLink(name, stored);
    return stored;
  }

  private Path stored(String container, String group, String block) throws IOException {
    Path file =
        flash.resolve(
            Store.pathOf(container, "blockmgr-ab/0c/" + block, group) + new Stamp("a-1", 7, 0));
    Files.createDirectories(file.getParent());
    return Files.createFile(file);
  }
}
