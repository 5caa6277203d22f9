package io.spillway.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.placement.Ceiling;
import io.spillway.placement.Ledger;
import io.spillway.placement.Reading;
import io.spillway.placement.Role;
import io.spillway.placement.Session;
import io.spillway.placement.Traffic;
import io.spillway.protocol.Kind;
import io.spillway.protocol.PlacementService;
import java.util.Collections;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class ApplicationsTest {
  private static final long GB = 1_000_000_000;

  private final Ledger ledger =
      new Ledger(
          Collections.nCopies(2, new Ceiling(1, 0, 0, Ceiling.NO_SIZE)), 1, new Metrics(), () -> 0);

  @BeforeEach
  void probe() {
    ledger.endProbe(0, Reading.of(0, 10 * GB, 10 * GB, Traffic.UNKNOWN));
    ledger.endProbe(1, Reading.of(1, 9000 * GB, 9000 * GB, Traffic.UNKNOWN));
  }

  @Test
  void theLogLineGivesBothTiersAndTheReasonsOnOneLine() {
    write("app", "ann\nINFO forged", 2 * GB, 15 * GB);

    assertThat(Applications.summary(ledger.applicationEnded("app")))
        .isEqualTo(
            "Spillway: app of ann?INFO forged wrote 2 GB on flash and spilled 15 GB to hard disks: flash full 15 GB");
  }

  @Test
  void jmxShowsOnlyTheHeaviestFew() {
    for (int app = 1; app <= 50; app++) {
      write("app" + app, "ann", (10 + app) * GB);
    }
    Applications applications = new Applications(ledger::applications);

    assertThat(applications.getMostSpilled())
        .hasSize(Applications.MAX_ROWS)
        .extracting(Applications.Row::getId)
        .startsWith("app50", "app49");
    assertThat(applications.getMostFlashHeld()).isEmpty();
  }

  private void write(String app, String user, long... files) {
    ledger.containerStarted(app, user, app, Role.TASK);
    Session session = ledger.openSession(app);
    for (long bytes : files) {
      int volume = session.place(1, Kind.OUTPUT, bytes, -1L, PlacementService.NO_VOLUME).volume;
      session.release(1, Kind.OUTPUT, volume, bytes, 1);
    }
  }
}
