package io.spillway.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;

/** Figures and names as people read them. */
public final class Format {
  private static final String[] UNITS = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};

  private Format() {}

  /** In powers of 1,000, as drives are sold, to three digits. */
  public static String bytes(double bytes) {
    int unit = 0;
    double value = bytes;
    for (; value >= 999.5 && unit < UNITS.length - 1; unit++) {
      value /= 1000;
    }
    return number(value) + " " + UNITS[unit];
  }

  public static String number(double value) {
    if (value >= 999.5) {
      return String.format(Locale.ROOT, "%,.0f", value);
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
    return rounded.setScale(2, RoundingMode.HALF_UP).stripTrailingZeros().toPlainString();
  }

  public static String percent(double share) {
    return number(Math.round(1000 * share) / 10.0) + "%";
  }

  /** "held back" for HELD_BACK. */
  public static String of(String constant) {
    return constant.toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  /** Text of someone else's, which must neither start a new line nor steer a terminal. */
  public static String plain(String text) {
    return text.replaceAll("\\p{Cc}", "?");
  }
}
