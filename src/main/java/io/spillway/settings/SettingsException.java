package io.spillway.settings;

import java.util.List;

/** A setting that Spillway cannot start with. */
public final class SettingsException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Takes the setting at fault, and what is wrong with it followed by the remedy. */
  public SettingsException(String setting, String problemAndRemedy) {
    super(setting + ": " + problemAndRemedy);
  }

  /** Takes the messages of several. */
  SettingsException(List<String> problems) {
    super(String.join("\n", problems));
  }
}
