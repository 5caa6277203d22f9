package io.spillway.history;

import java.nio.ByteBuffer;

/** A node's figures for one minute. Each record of a history begins with one. */
@SuppressWarnings("EnumOrdinal")
public final class Minute {
  private static final int FIGURES = Figure.values().length;
  static final int FIXED_BYTES = Long.BYTES + Float.BYTES * FIGURES;

  /** An exabyte is more than any node measures, and still fits in a long. */
  static final double LARGEST_FIGURE = 1e18;

  public final long endMillis;
  private final float[] figures = new float[FIGURES];

  public Minute(long endMillis) {
    this.endMillis = endMillis;
  }

  public void add(Figure figure, double amount) {
    figures[figure.ordinal()] += (float) amount;
  }

  public double get(Figure figure) {
    return figures[figure.ordinal()];
  }

  public long startMillis() {
    return endMillis - (long) (1000 * get(Figure.SECONDS));
  }

  void writeTo(ByteBuffer out) {
    out.putLong(endMillis);
    for (float figure : figures) {
      out.putFloat(figure);
    }
  }

  static int fixedBytesIn(int version) {
    return Long.BYTES + Float.BYTES * figuresIn(version);
  }

  private static int figuresIn(int version) {
    return version == 1 ? Figure.UNPLACED_BYTES.ordinal() : FIGURES;
  }

  static Minute readFrom(ByteBuffer in, int version) {
    Minute minute = new Minute(in.getLong());
    for (int index = 0; index < figuresIn(version); index++) {
      float figure = in.getFloat();
      // A figure that cannot be right, as when a kernel counter was reset, counts as nothing.
      minute.figures[index] = figure > 0 && figure < LARGEST_FIGURE ? figure : 0;
    }
    return minute;
  }
}
