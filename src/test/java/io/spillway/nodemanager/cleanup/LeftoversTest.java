package io.spillway.nodemanager.cleanup;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class LeftoversTest {
  private final List<String> found = new ArrayList<>();
  @TempDir Path home;

  @BeforeEach
  void makeDirs() throws IOException {
    for (String name : new String[] {"application_1_1", "application_1_2", "other"}) {
      Files.createDirectories(home.resolve("usercache/ann/appcache").resolve(name));
    }
  }

  @Test
  void findsAnEndedApplicationOnceYarnHasHadItsTurn() {
    Leftovers leftovers = new Leftovers(home, 0);

    assertThat(findAt(leftovers, 0)).isEmpty();
    assertThat(findAt(leftovers, Leftovers.GRACE_SECONDS)).containsExactly("ann application_1_2");
    assertThat(findAt(leftovers, 60)).as("it is not tried again at once").hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 3600})
  void keepsWhatYarnIsToldToKeepForDebugging(long delay) {
    Leftovers leftovers = new Leftovers(home, delay);

    findAt(leftovers, 0);

    assertThat(findAt(leftovers, 3599)).isEmpty();
  }

  private List<String> findAt(Leftovers leftovers, long second) {
    leftovers.find(
        "application_1_1"::equals,
        SECONDS.toNanos(second),
        (user, dir) -> found.add(user + " " + dir.getFileName()));
    return found;
  }
}
