package io.spillway.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;

/** The version of this jar. */
public final class Version {
  private Version() {}

  public static String get() {
    try {
      URL file = Resources.getResource(Version.class, "/io/spillway/version.txt");
      return Resources.toString(file, UTF_8).trim();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
