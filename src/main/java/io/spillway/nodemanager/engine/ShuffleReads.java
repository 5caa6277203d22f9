package io.spillway.nodemanager.engine;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Sees which applications' output the shuffle services are reading. They run in this process, out
 * of any agent's sight, and drives are mounted without access times, so it samples its open files.
 */
public final class ShuffleReads {
  private static final Pattern APPLICATION =
      Pattern.compile("/appcache/(application_[0-9_]+)/.*(file\\.out|\\.data)");

  private ShuffleReads() {}

  public static Set<String> applications() throws IOException {
    Set<String> applications = new HashSet<>();
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Paths.get("/proc/self/fd"))) {
      for (Path descriptor : descriptors) {
        try {
          Matcher file = APPLICATION.matcher(Files.readSymbolicLink(descriptor).toString());
          if (file.find()) {
            applications.add(file.group(1));
          }
        } catch (IOException closed) {
          // It was open when the dir was listed.
        }
      }
    }
    return applications;
  }
}
