package io.spillway.nodemanager.launch;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import io.spillway.settings.LocalDir;
import io.spillway.volume.WholeFile;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The agent's jar, which the build puts inside ours, and the scripts that start a JVM with it. They
 * are kept in the public file cache of every hard disk. There any user and any Docker container can
 * read them, and an upgrade does not rewrite them under a running JVM.
 */
final class AgentFiles {
  static final String JAR = "spillway-agent.jar";
  static final String LAUNCHER = "spillway-agent.sh";

  static final String FOR_SCRIPTS = "spillway-java.sh";

  private final Map<String, byte[]> contents;
  private final List<String> published = new CopyOnWriteArrayList<>();

  AgentFiles(byte[] jar) throws IOException {
    contents =
        ImmutableMap.of(JAR, jar, LAUNCHER, resource(LAUNCHER), FOR_SCRIPTS, resource(FOR_SCRIPTS));
  }

  static AgentFiles ofThisPlugin() throws IOException {
    return new AgentFiles(resource(JAR));
  }

  /** Makes sure that this dir has the files. A torn jar would stop a JVM, so each appears whole. */
  void publishIn(String localDir) throws IOException {
    if (published.contains(localDir)
        && contents.entrySet().stream()
            .allMatch(file ->
                pathIn(localDir, file.getKey()).toFile().length() == file.getValue().length)) {
      return;
    }
    published.remove(localDir);
    if (!LocalDir.isSafeInShell(localDir)) {
      throw new IOException(localDir + " is relative or has characters that a shell would act on");
    }
    for (Map.Entry<String, byte[]> file : contents.entrySet()) {
      WholeFile.write(pathIn(localDir, file.getKey()), file.getValue(), "r--r--r--");
    }
    published.add(localDir);
  }

  /** The launcher on any one of these dirs, so that no single disk is under every container. */
  Optional<String> anyLauncherOn(List<String> goodDirs) {
    List<String> dirs = published.stream().filter(goodDirs::contains).collect(toList());
    if (dirs.isEmpty()) {
      return Optional.empty();
    }
    String dir = dirs.get(ThreadLocalRandom.current().nextInt(dirs.size()));
    return Optional.of(pathIn(dir, LAUNCHER).toString());
  }

  private static Path pathIn(String localDir, String name) {
    return Paths.get(localDir, "filecache", name);
  }

  private static byte[] resource(String name) throws IOException {
    return Resources.toByteArray(Resources.getResource(AgentFiles.class, name));
  }
}
