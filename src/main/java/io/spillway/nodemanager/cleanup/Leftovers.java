package io.spillway.nodemanager.cleanup;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.volume.Dirs;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Finds the dirs of ended applications on a flash volume. YARN skips a failed dir when it cleans
 * up, and never comes back to it.
 */
final class Leftovers {
  private static final Pattern APPLICATION = Pattern.compile("application_\\d+_\\d+");

  /** YARN's own deletion is given this long. */
  static final long GRACE_SECONDS = 10;

  private static final long RETRY_NANOS = MINUTES.toNanos(10);
  private static final int MAX_DIRS = 10_000;

  private final Path localDir;
  private final long debugDelaySeconds;
  private Map<Path, Long> dueAt = new HashMap<>();

  /** Takes the time for which YARN is told to keep what it would delete; -1 is for ever. */
  Leftovers(Path localDir, long debugDelaySeconds) {
    this.localDir = localDir;
    this.debugDelaySeconds = debugDelaySeconds;
  }

  /** Reports each dir that is due, with the user in whose cache it lies. */
  void find(Predicate<String> isRunning, long now, BiConsumer<String, Path> found) {
    if (debugDelaySeconds < 0) {
      return;
    }
    Map<Path, Long> seen = new HashMap<>();
    Dirs.forEachApplication(
        localDir,
        (user, dir) -> {
          String name = dir.getFileName().toString();
          if (seen.size() == MAX_DIRS
              || !APPLICATION.matcher(name).matches()
              || isRunning.test(name)) {
            return;
          }
          long due =
              dueAt.getOrDefault(dir, now + SECONDS.toNanos(GRACE_SECONDS + debugDelaySeconds));
          seen.put(dir, now - due < 0 ? due : now + RETRY_NANOS);
          if (now - due >= 0) {
            found.accept(user, dir);
          }
        });
    dueAt = seen;
  }
}
