package io.spillway.settings;

import com.google.common.base.Splitter;
import com.google.common.primitives.Doubles;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** Every setting of Spillway's, with its default. */
public enum Setting {
  FLASH_DIRS("flash-dirs", ""),
  CEILING("ceiling", ""),
  REQUIRE_MOUNT("require-mount", "true"),
  USERS("users", "*"),
  WRITE_BUDGET("write-budget", "0"),
  DRAIN_DIRS("drain-dirs", ""),
  USER_WEIGHTS("user-weights", ""),
  USER_CAPS("user-caps", "");

  public static final String PREFIX = "yarn.nodemanager.spillway.";

  public final String key;
  public final String defaultValue;

  Setting(String name, String defaultValue) {
    this.key = PREFIX + name;
    this.defaultValue = defaultValue;
  }

  /** A setting that is present and blank has its default. */
  String text(Configuration conf) {
    String text = conf.getTrimmed(key, "");
    return text.isEmpty() ? defaultValue : text;
  }

  List<String> list(Configuration conf) {
    return split(text(conf));
  }

  boolean flag(Configuration conf) {
    String text = text(conf);
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw new SettingsException(key, "\"" + text + "\" is not a flag. Write true or false.");
    }
    return Boolean.parseBoolean(text);
  }

  double number(Configuration conf) {
    Double number = Doubles.tryParse(text(conf));
    if (number == null || !Double.isFinite(number) || number < 0) {
      throw new SettingsException(
          key,
          "\"" + text(conf) + "\" is not allowed. Write a number that is 0 or more, such as 2.5.");
    }
    return number;
  }

  static List<String> split(String list) {
    return Splitter.onPattern("[,\n]").trimResults().omitEmptyStrings().splitToList(list);
  }
}
