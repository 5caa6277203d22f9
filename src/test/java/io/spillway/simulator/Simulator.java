package io.spillway.simulator;

import io.spillway.sizing.ModelledDrive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Prints the hard-disk time that first-fit and the real policy save, as shares of the bound. */
public final class Simulator {

  private Simulator() {}

  /** Takes "model FIRST_SEED LAST_SEED" or "LOG_FILE DRIVE_MEGABYTES...". */
  public static void main(String[] arguments) throws IOException {
    if (arguments.length < 2) {
      System.err.println(
          "Usage: bin/simulate model FIRST_SEED LAST_SEED | LOG_FILE DRIVE_MEGABYTES...");
      System.exit(2);
    }
    System.out.printf("%-16s %10s %10s%n", "trace", "first-fit", "Spillway");
    if (arguments[0].equals("model")) {
      for (long seed = Long.parseLong(arguments[1]); seed <= Long.parseLong(arguments[2]); seed++) {
        print("seed " + seed, shares(ModelledNode.trace(seed), ModelledNode.FLASH_BYTES));
      }
      return;
    }
    try (Stream<String> log = Files.lines(Paths.get(arguments[0]))) {
      List<TracedFile> trace = RecordedTrace.read(log);
      for (String megabytes : Arrays.copyOfRange(arguments, 1, arguments.length)) {
        print(megabytes + " MB", shares(trace, Long.parseLong(megabytes) << 20));
      }
    }
  }

  /** First-fit's share of the bound, then the policy's. */
  static double[] shares(List<TracedFile> trace, long driveBytes) {
    long ceilingBytes = (long) (driveBytes * ModelledDrive.CEILING_SHARE);
    double bound = Yardsticks.clairvoyantBound(trace, ceilingBytes);
    return new double[] {
      Yardsticks.firstFit(trace, ceilingBytes) / bound,
      new Replay(trace, driveBytes).onFlash.stream().mapToDouble(TracedFile::hddSeconds).sum()
          / bound
    };
  }

  private static void print(String name, double[] shares) {
    System.out.printf("%-16s %9.1f%% %9.1f%%%n", name, 100 * shares[0], 100 * shares[1]);
  }
}
