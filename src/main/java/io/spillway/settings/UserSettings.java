package io.spillway.settings;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import io.spillway.placement.UserLimits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.StringUtils.TraditionalBinaryPrefix;

/** Reads the weights and the caps, which are lists such as "ann=2, *=1". */
final class UserSettings {
  // Beyond these a weight is a slip, and the arithmetic of shares would lose its precision.
  private static final double LEAST_WEIGHT = 0.001;
  private static final double MOST_WEIGHT = 1000;

  private UserSettings() {}

  static UserLimits read(Configuration conf) {
    return new UserLimits(
        byUser(
            Setting.USER_WEIGHTS,
            conf,
            UserSettings::weight,
            "ann=2, with a weight of 0 or from 0.001 to 1000"),
        byUser(Setting.USER_CAPS, conf, UserSettings::cap, "ann=500g, ann=25% or ann=0"));
  }

  private static <T> Map<String, T> byUser(
      Setting setting, Configuration conf, Function<String, T> parse, String example) {
    Map<String, T> values = new HashMap<>();
    for (String entry : setting.list(conf)) {
      List<String> parts = Splitter.on('=').trimResults().splitToList(entry);
      T value;
      try {
        checkArgument(parts.size() == 2 && parts.stream().noneMatch(String::isEmpty));
        value = parse.apply(parts.get(1));
      } catch (IllegalArgumentException e) {
        throw new SettingsException(
            setting.key, "\"" + entry + "\" is not allowed. Write it like " + example + ".");
      }
      if (values.put(parts.get(0), value) != null) {
        throw new SettingsException(setting.key, parts.get(0) + " is listed twice. Remove one.");
      }
    }
    return values;
  }

  private static double weight(String text) {
    double weight = Double.parseDouble(text);
    checkArgument(weight == 0 || (weight >= LEAST_WEIGHT && weight <= MOST_WEIGHT));
    return weight;
  }

  private static LongUnaryOperator cap(String text) {
    if (text.endsWith("%")) {
      double percent = Double.parseDouble(text.substring(0, text.length() - 1));
      checkArgument(percent >= 0 && percent <= 100);
      return ceiling -> (long) (ceiling * percent / 100);
    }
    long bytes = TraditionalBinaryPrefix.string2long(text);
    // A bare number was most likely meant as gigabytes or as a percentage.
    checkArgument(bytes == 0 || bytes >= Ceilings.SMALLEST_SIZE_BYTES);
    return ceiling -> bytes;
  }
}
