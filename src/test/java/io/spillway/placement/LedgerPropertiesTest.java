package io.spillway.placement;

import static io.spillway.placement.Fixture.CEILING;
import static io.spillway.placement.Fixture.FLASH;
import static io.spillway.placement.Fixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.placement.Division.Party;
import io.spillway.protocol.Fault;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Placement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

final class LedgerPropertiesTest {
  private static final Kind[] KINDS = Kind.values();

  /** A file that an honest agent is writing. */
  private static final class Writer {
    Fixture.Task task;
    Kind kind;
    int lease;
    long credit;
    long unreported;
  }

  @Property(seed = "6")
  void honestWritersNeverPassTheCeilingWhateverTheirHints(@ForAll long seed) {
    Random random = new Random(seed);
    Fixture node = new Fixture();
    List<Writer> writers = new ArrayList<>();
    for (int step = 0; step < 400; step++) {
      if (writers.isEmpty() || random.nextInt(4) == 0) {
        Writer writer = new Writer();
        writer.task = node.task("app" + random.nextInt(3));
        writer.kind = KINDS[random.nextInt(KINDS.length)];
        long hint = random.nextBoolean() ? 0 : 1L << random.nextInt(31);
        Placement placement = writer.task.place(writer.lease, writer.kind, hint);
        writer.credit = placement.promisedBytes;
        if (placement.volume == FLASH) {
          writers.add(writer);
        }
      } else if (random.nextInt(8) == 0) {
        node.pass(random.nextInt(3));
      } else {
        Writer writer = writers.get(random.nextInt(writers.size()));
        if (!write(node, writer, random.nextInt(40) * MIB)) {
          writer.task.session.release(writer.lease, writer.kind, FLASH, writer.unreported, 1);
          writers.remove(writer);
        }
      }
      assertThat(node.usedBytes[FLASH]).isLessThanOrEqualTo(CEILING);
    }
  }

  @Property(seed = "7")
  void whateverAgentsSayPromisesEndWithTheirContainers(@ForAll long seed) {
    Random random = new Random(seed);
    Fixture node = new Fixture();
    List<Fixture.Task> tasks = Arrays.asList(node.task("a"), node.task("a"), node.task("b"));

    for (int step = 0; step < 500; step++) {
      makeAnyCall(tasks.get(random.nextInt(tasks.size())).session, random);
      assertThat(node.reserved()).isBetween(0L, CEILING);
      if (random.nextInt(20) == 0) {
        node.pass(1);
      }
    }
    tasks.forEach(task -> node.ledger.containerEnded(task.id));
    node.pass(20);

    assertThat(node.ledger.status()).allMatch(volume -> volume.reservedBytes == 0);
    assertThat(node.task("c").write(Kind.OUTPUT, 900 * MIB)).isEqualTo(FLASH);
  }

  @Property(seed = "8")
  void sharesNeverAddUpToMoreThanThereIsAndFollowTheWeights(@ForAll long seed) {
    Random random = new Random(seed);
    List<Party> parties = new ArrayList<>();
    for (int count = 1 + random.nextInt(12); count > 0; count--) {
      double cap = random.nextInt(4) == 0 ? random.nextDouble() * CEILING : CEILING;
      parties.add(
          new Party(0, Math.pow(random.nextDouble(), 3) * CEILING, 1 + random.nextInt(4), cap));
    }

    Division.divide(CEILING, parties);

    assertThat(
            parties.stream().mapToDouble(each -> Math.min(each.askedBytes, each.shareBytes)).sum())
        .isLessThanOrEqualTo(CEILING);
    double weights = parties.stream().mapToDouble(each -> each.weight).sum();
    for (Party party : parties) {
      assertThat(party.shareBytes)
          .isBetween(
              Math.min(party.capBytes, CEILING * party.weight / weights - 10), party.capBytes);
    }
  }

  @Test
  void aContainerHasABoundedNumberOfSessionsAndLeases() {
    Fixture node = new Fixture();
    Fixture.Task task = node.task("app");
    long promise = task.place(Kind.INDEX, 1).promisedBytes;
    for (int more = 0; more < 3 * Leases.MAX_LEASES; more++) {
      task.place(Kind.INDEX, 1);
      node.ledger.openSession(task.id);
    }

    assertThat(node.reserved()).isEqualTo(promise * Leases.MAX_LEASES);
    assertThat(node.ledger.openSession(task.id)).isNull();
  }

  private static void makeAnyCall(Session session, Random random) {
    Kind kind = KINDS[random.nextInt(KINDS.length)];
    int volume = random.nextInt(4);
    int lease = random.nextInt(6);
    long written = (1L << random.nextInt(49)) - 1;
    long amount = (1L << random.nextInt(49)) - 1;
    Runnable[] calls = {
      () -> session.place(lease, kind, amount, Volumes.ANY, volume),
      () -> session.placeAgain(lease, kind, amount, Volumes.ANY),
      () -> session.extend(lease, kind, volume, written, amount),
      () -> session.wrote(lease, kind, volume, written),
      () -> session.release(lease, kind, volume, written, amount),
      () -> session.freed(kind, volume, amount),
      () -> session.rescued(lease, kind, volume, amount),
      () -> session.fault(Fault.HOOK_THREW, amount),
      () -> session.promoted(volume, amount),
      session::takeWritten,
      () -> session.poll(random.nextBoolean(), random.nextBoolean()),
      () -> session.placeMove(amount, Volumes.ANY),
      () -> session.moved(volume, random.nextInt(5) - 1, amount)
    };
    calls[random.nextInt(calls.length)].run();
  }

  private static boolean write(Fixture node, Writer writer, long bytes) {
    if (bytes > writer.credit) {
      long needed = bytes - writer.credit;
      writer.credit +=
          writer.task.session.extend(writer.lease, writer.kind, FLASH, writer.unreported, needed)
              .grantedBytes;
      writer.unreported = 0;
    }
    if (bytes > writer.credit) {
      return false;
    }
    writer.credit -= bytes;
    writer.unreported += bytes;
    node.usedBytes[FLASH] += bytes;
    return true;
  }
}
