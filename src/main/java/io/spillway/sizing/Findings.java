package io.spillway.sizing;

import static io.spillway.text.Format.bytes;
import static io.spillway.text.Format.number;
import static io.spillway.text.Format.percent;

import java.util.ArrayList;
import java.util.List;

/** A sizing's main results in words, for the terminal and for the top of the page. */
public final class Findings {
  /** Load rises and falls with the days of the week, so a shorter history may miss the peak. */
  private static final int FEWEST_DAYS = 7;

  private static final double NOTABLE_SHARE = 0.005;

  /** One main result, such as the recommended drive. */
  public static final class Headline {
    public final String name;
    public final String figure;
    public final String remark;

    Headline(String name, String figure, String remark) {
      this.name = name;
      this.figure = figure;
      this.remark = remark;
    }
  }

  private Findings() {}

  public static String scope(Sizing sizing) {
    String planned =
        sizing.scale == 1
            ? ""
            : " Sizes are for a node that does " + number(sizing.scale) + " times the work.";
    return number(sizing.nodes)
        + (sizing.nodes == 1 ? " node" : " nodes")
        + ", from "
        + sizing.from
        + " to "
        + sizing.to
        + "."
        + planned;
  }

  public static List<Headline> headlines(Sizing sizing) {
    List<Headline> lines = new ArrayList<>();
    Sizing.Drive drive = sizing.recommendedDrive;
    lines.add(
        drive == null
            ? new Headline(
                "Recommended drive",
                "none",
                sizing.writtenBytesPerDay > 0
                    ? "no size compared takes "
                        + percent(sizing.wantedFlashShare)
                        + " within its endurance"
                    : "no temporary data was written")
            : new Headline(
                "Recommended drive",
                bytes((double) drive.bytes),
                "takes " + percent(drive.flashShare) + " of temporary bytes"));
    lines.add(
        new Headline(
            "Temporary data",
            bytes(sizing.temporaryBytes.p999),
            "at p99.9; " + bytes(sizing.temporaryBytes.max) + " at most"));
    lines.add(
        new Headline(
            "Five-year endurance",
            bytes(sizing.enduranceBytesOverFiveYears),
            bytes(sizing.writtenBytesPerDay) + " written a day"));
    if (sizing.hddsNeeded != null && sizing.hdd != null) {
      lines.add(
          new Headline(
              "Hard disks needed",
              number(sizing.hddsNeeded),
              "with "
                  + percent(sizing.headroom)
                  + " headroom; "
                  + number(sizing.hdd.drivesPerNode)
                  + " today"));
    }
    Sizing.Cost cost = sizing.costPerUnitOfWork;
    if (cost != null) {
      lines.add(
          new Headline(
              "Cost per unit of work",
              number(cost.planned),
              "against " + number(cost.today) + " today"));
    }
    return lines;
  }

  public static List<String> cautions(Sizing sizing) {
    List<String> cautions = new ArrayList<>();
    if (Math.round(sizing.nodeDays / sizing.nodes) < FEWEST_DAYS) {
      cautions.add(
          "The history covers less than a week a node. Daily figures are extrapolated, and the largest jobs may be missing.");
    }
    if (sizing.unplacedShare >= NOTABLE_SHARE) {
      cautions.add(
          percent(sizing.unplacedShare)
              + " of the temporary bytes are written by means that Spillway cannot place. They stay on the hard disks with any drive, and the figures allow for that.");
    }
    if (sizing.tornFiles > 0) {
      cautions.add(
          sizing.tornFiles + " file(s) end in a torn or damaged record, and were read up to it.");
    }
    if (!sizing.leftOut.isEmpty()) {
      cautions.add(
          sizing.leftOut.size() + " file(s) could not be read, and are left out of every figure.");
    }
    if (sizing.hdd == null) {
      cautions.add("The local dirs are on no block device, so the hard disks' load is unknown.");
    }
    return cautions;
  }
}
