package io.spillway.sizing;

import com.google.common.collect.ImmutableMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleFunction;

/** Works out where the parts of a chart go, in SVG units. The template chart.svg draws them. */
final class Chart {
  // The chart is as wide as the page's text. The margins around its plot hold the labels.
  private static final int WIDTH = 880;
  private static final int HEIGHT = 260;
  private static final int LEFT = 64;
  private static final int RIGHT = WIDTH - 12;
  private static final int TOP = 30;
  private static final int BOTTOM = HEIGHT - 28;

  /** This is the space between a label and the axis or edge beside it. */
  private static final int AXIS_GAP = 8;

  /** This is the space between a label and its bar, or its line in the legend. */
  private static final int LABEL_GAP = 6;

  /** Text is placed by its baseline, which lies this far below its middle. */
  private static final int BASELINE_DROP = 4;

  // The legend is one row above the plot, with a short sample of each line before its name.
  private static final int LEGEND_Y = 10;
  private static final int LEGEND_ENTRY_WIDTH = 110;
  private static final int LEGEND_SAMPLE_WIDTH = 16;

  // A bar leaves a gap to its neighbours, and does not grow wide when there are few.
  private static final double BAR_SHARE_OF_SLOT = 0.6;
  private static final int MAX_BAR_WIDTH = 90;

  /** More grid lines than this would crowd their labels. */
  private static final int MAX_GRID_STEPS = 5;

  /** Without this, a rounding error could add a grid step above a maximum that is round. */
  private static final double ROUNDING_SLACK = 1e-9;

  // The template reads these fields.
  final String title;
  final int width = WIDTH;
  final int height = HEIGHT;
  final List<Map<String, Object>> gridLines = new ArrayList<>();
  final List<Map<String, Object>> bars = new ArrayList<>();
  final List<Map<String, Object>> lines = new ArrayList<>();
  final List<Map<String, Object>> labels = new ArrayList<>();

  private final double axisMax;

  /** Starts a chart whose vertical axis runs from 0 to a round figure at or over {@code max}. */
  Chart(String title, double max, DoubleFunction<String> format) {
    this.title = title;
    double range = max > 0 ? max : 1;
    double step = roundUp(range / MAX_GRID_STEPS);
    int steps = (int) Math.ceil(range / step - ROUNDING_SLACK);
    axisMax = steps * step;
    for (int line = 0; line <= steps; line++) {
      double y = y(line * step);
      gridLines.add(ImmutableMap.of("left", LEFT, "right", RIGHT, "y", units(y)));
      label(LEFT - AXIS_GAP, y + BASELINE_DROP, "end", format.apply(line * step));
    }
  }

  /** Adds a line through points whose positions run from 0 at the left to 1 at the right. */
  void line(String name, double[] positions, double[] values) {
    List<Map<String, String>> points = new ArrayList<>();
    for (int at = 0; at < positions.length; at++) {
      points.add(ImmutableMap.of("x", units(x(positions[at])), "y", units(y(values[at]))));
    }
    if (points.size() == 1) {
      // A browser draws a lone point only as a line from itself to itself.
      points.add(points.get(0));
    }
    int keyLeft = LEFT + LEGEND_ENTRY_WIDTH * lines.size();
    int keyRight = keyLeft + LEGEND_SAMPLE_WIDTH;
    lines.add(
        ImmutableMap.of(
            "number",
            lines.size(),
            "points",
            points,
            "keyLeft",
            keyLeft,
            "keyRight",
            keyRight,
            "keyY",
            LEGEND_Y));
    label(keyRight + LABEL_GAP, LEGEND_Y + BASELINE_DROP, "start", name);
  }

  /** Adds the next of {@code count} bars, with its name below it and its label above. */
  void bar(int count, String name, double value, String label, boolean chosen) {
    double middle = x((bars.size() + 0.5) / count);
    double barWidth = Math.min(MAX_BAR_WIDTH, BAR_SHARE_OF_SLOT * (RIGHT - LEFT) / count);
    bars.add(
        ImmutableMap.of(
            "chosen",
            chosen,
            "x",
            units(middle - barWidth / 2),
            "y",
            units(y(value)),
            "width",
            units(barWidth),
            "height",
            units(BOTTOM - y(value))));
    label(middle, y(value) - LABEL_GAP, "middle", label);
    label(middle, HEIGHT - AXIS_GAP, "middle", name);
  }

  /** Names a position on the horizontal axis. A name at either end stays inside the chart. */
  void tick(double position, String name) {
    label(
        x(position),
        HEIGHT - AXIS_GAP,
        position == 0 ? "start" : position == 1 ? "end" : "middle",
        name);
  }

  private void label(double x, double y, String anchor, String text) {
    labels.add(ImmutableMap.of("x", units(x), "y", units(y), "anchor", anchor, "text", text));
  }

  /** Rounds up to 1, 2 or 5 times a power of ten. */
  private static double roundUp(double value) {
    double power = Math.pow(10, Math.floor(Math.log10(value)));
    return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
  }

  private static double x(double position) {
    return LEFT + position * (RIGHT - LEFT);
  }

  private double y(double value) {
    return BOTTOM - value / axisMax * (BOTTOM - TOP);
  }

  private static String units(double coordinate) {
    return String.format(Locale.ROOT, "%.1f", coordinate);
  }
}
