package io.spillway.soak;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.spillway.testing.DriveFault;
import io.spillway.testing.NodeProcess;
import io.spillway.testing.Processes;
import io.spillway.testing.SmallDrive;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Strikes the drive and the NodeManager, one fault at a time, in seeded order. */
final class Faults {
  private static final String[] NODE_FAULTS = {"KILL", "RESTART", "PAUSE"};

  /**
   * Work dirs on flash cannot be rescued, so these two, unlike their milder kinds, cost retries.
   */
  private static final String LAST_BLOCK = "TAKES_THE_LAST_BLOCK";

  private static final String LAST_INODE = "TAKES_THE_LAST_INODE";

  private final SmallDrive drive;
  private final NodeProcess node;
  private final Random random;
  private final PrintStream out;
  final Map<String, Integer> struck = new TreeMap<>();

  /** When, in milliseconds, the drive had no block or no inode left. */
  final RangeSet<Long> exhausted = TreeRangeSet.create();

  /** The longest that YARN took to leave the drive, as its log shows. */
  long slowestNoticeMillis;

  private volatile long lossEndedAt = System.nanoTime();
  private volatile boolean losing;

  Faults(SmallDrive drive, NodeProcess node, long seed, PrintStream out) {
    this.drive = drive;
    this.node = node;
    this.random = new Random(seed);
    this.out = out;
  }

  boolean mayHaveCostRetriesSince(long time) {
    return losing || lossEndedAt - time > 0;
  }

  /** Restarts end half way, so that a leak has the second half in which to show. */
  void strikeUntil(long deadline) throws Exception {
    long halfWay = deadline - (deadline - System.nanoTime()) / 2;
    List<String> deck = new ArrayList<>();
    while (System.nanoTime() - deadline < 0) {
      if (deck.isEmpty()) {
        Arrays.stream(DriveFault.values()).forEach(fault -> deck.add(fault.name()));
        Collections.addAll(deck, NODE_FAULTS);
        Collections.addAll(deck, LAST_BLOCK, LAST_INODE);
        Collections.shuffle(deck, random);
      }
      String fault = deck.remove(0);
      long millis = 5000L + random.nextInt(10_000);
      if ((fault.equals("KILL") || fault.equals("RESTART")) && System.nanoTime() - halfWay > 0) {
        continue;
      }
      Thread.sleep(20_000 + random.nextInt(30_000));
      out.printf("%tT fault: %s%n", System.currentTimeMillis(), fault);
      struck.merge(fault, 1, Integer::sum);
      if (Arrays.asList(NODE_FAULTS).contains(fault)) {
        strikeNode(fault, millis);
      } else if (fault.equals(LAST_BLOCK) || fault.equals(LAST_INODE)) {
        exhaust(fault.equals(LAST_BLOCK), millis);
      } else {
        strikeDrive(DriveFault.valueOf(fault), millis);
      }
    }
  }

  private void strikeNode(String fault, long millis) throws Exception {
    if (fault.equals("PAUSE")) {
      node.signal("STOP");
      Thread.sleep(millis);
      node.signal("CONT");
      return;
    }
    // On stock too, a restart fails the launches and the fetches that it cuts off.
    losing = true;
    if (fault.equals("KILL")) {
      node.kill();
    } else {
      node.stop();
    }
    node.start();
    endLoss();
  }

  private void strikeDrive(DriveFault fault, long millis) throws Exception {
    losing = fault.losesFiles();
    int logged = node.log().length();
    // These tenants stop short of the last block and inode, and may cost no task.
    if (fault == DriveFault.RUNS_OUT_OF_INODES) {
      drive.takeInodes(120);
    } else if (fault == DriveFault.IS_FILLED_BY_ANOTHER_TENANT) {
      drive.fillTo(0.92);
    } else {
      fault.strike(drive);
    }
    if (fault == DriveFault.HANGS || (losing && !fault.health.equals("READY"))) {
      long start = System.nanoTime();
      Processes.await(
          "YARN to leave the drive", () -> node.log().indexOf("Spillway: it ", logged) > 0);
      slowestNoticeMillis =
          Math.max(slowestNoticeMillis, NANOSECONDS.toMillis(System.nanoTime() - start));
    }
    Thread.sleep(millis);
    fault.mend(drive);
    node.awaitAttribute("FlashVolumesUsable", 1);
    if (losing) {
      endLoss();
    }
  }

  private void exhaust(boolean blocks, long millis) throws Exception {
    losing = true;
    // Logs give the time in whole seconds.
    long start = System.currentTimeMillis() - 1000;
    (blocks ? DriveFault.IS_FILLED_BY_ANOTHER_TENANT : DriveFault.RUNS_OUT_OF_INODES).strike(drive);
    Thread.sleep(millis);
    drive.empty();
    node.awaitAttribute("FlashVolumesUsable", 1);
    exhausted.add(Range.closed(start, System.currentTimeMillis() + 2000));
    endLoss();
  }

  private void endLoss() {
    lossEndedAt = System.nanoTime();
    losing = false;
  }
}
