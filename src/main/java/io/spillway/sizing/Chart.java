package io.spillway.sizing;

import com.google.common.html.HtmlEscapers;
import java.util.Locale;
import java.util.function.DoubleFunction;

/** Draws charts as inline SVG, which the page's style sheet colours. */
final class Chart {
  private static final int WIDTH = 880;
  private static final int HEIGHT = 260;
  private static final int LEFT = 64;
  private static final int RIGHT = WIDTH - 12;
  private static final int TOP = 30;
  private static final int BOTTOM = HEIGHT - 28;

  private final StringBuilder svg = new StringBuilder();
  private final double top;
  private int series;

  /** Starts a chart whose vertical axis runs from 0 to a round figure at or over {@code max}. */
  Chart(String title, double max, DoubleFunction<String> label) {
    double rough = (max > 0 ? max : 1) / 5;
    double power = Math.pow(10, Math.floor(Math.log10(rough)));
    double step =
        power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
    int steps = (int) Math.ceil(5 * rough / step - 1e-9);
    top = steps * step;
    add("<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">", WIDTH, HEIGHT, escape(title));
    for (int line = 0; line <= steps; line++) {
      add("<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, y(line * step), RIGHT);
      text(LEFT - 8, y(line * step) + 4, "end", label.apply(line * step));
    }
  }

  /** Takes points whose x runs from 0 to 1. */
  void line(String name, double[] xs, double[] values) {
    StringBuilder points = new StringBuilder();
    for (int at = 0; at < xs.length; at++) {
      points.append(String.format(Locale.ROOT, "%.1f,%.1f ", x(xs[at]), y(values[at])));
    }
    // A lone point is drawn only as a line from itself to itself.
    add(
        "<polyline class=\"line s%d\" points=\"%s%s\"/>",
        series, points, xs.length == 1 ? points : "");
    add("<path class=\"line s%d\" d=\"M%d 10h16\"/>", series, LEFT + 110 * series);
    text(LEFT + 110 * series++ + 22, 14, "start", name);
  }

  void bar(int index, int count, String name, double value, String label, boolean chosen) {
    double middle = x((index + 0.5) / count);
    double width = Math.min(90, 0.6 * (RIGHT - LEFT) / count);
    add(
        "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"2\"/>",
        chosen ? "bar chosen" : "bar", middle - width / 2, y(value), width, BOTTOM - y(value));
    text(middle, y(value) - 6, "middle", label);
    text(middle, HEIGHT - 8, "middle", name);
  }

  void tick(double x, String name) {
    text(x(x), HEIGHT - 8, x == 0 ? "start" : x == 1 ? "end" : "middle", name);
  }

  @Override
  public String toString() {
    return svg + "</svg>\n";
  }

  static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(text);
  }

  private void text(double x, double y, String anchor, String text) {
    add("<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>", x, y, anchor, escape(text));
  }

  private static double x(double share) {
    return LEFT + share * (RIGHT - LEFT);
  }

  private double y(double value) {
    return BOTTOM - value / top * (BOTTOM - TOP);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values));
  }
}
