package io.spillway.nodemanager;

import static java.util.stream.Collectors.toList;

import com.google.common.io.ByteStreams;
import io.spillway.settings.LocalDir;
import io.spillway.volume.WholeFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.zip.Deflater;

/**
 * A jar of the agent's classes alone, kept in the public file cache of every hard disk. There any
 * user and any Docker container can read it, and an upgrade does not rewrite it under a running
 * JVM.
 */
final class AgentJar {
  static final String NAME = "spillway-agent.jar";

  private static final Pattern AGENT_CLASS =
      Pattern.compile("io/spillway/(agent|protocol|shaded/asm)/[^/]+\\.class");

  private final byte[] bytes;
  private final List<String> published = new CopyOnWriteArrayList<>();

  AgentJar(Path pluginJar) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", "io.spillway.agent.Agent");
    ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    try (JarFile in = new JarFile(pluginJar.toFile());
        JarOutputStream out = new JarOutputStream(buffer, manifest)) {
      out.setLevel(Deflater.NO_COMPRESSION);
      for (JarEntry entry : Collections.list(in.entries())) {
        if (AGENT_CLASS.matcher(entry.getName()).matches()) {
          out.putNextEntry(new JarEntry(entry.getName()));
          ByteStreams.copy(in.getInputStream(entry), out);
        }
      }
    }
    bytes = buffer.toByteArray();
  }

  static AgentJar ofThisPlugin() throws IOException, URISyntaxException {
    URL jar = AgentJar.class.getProtectionDomain().getCodeSource().getLocation();
    return new AgentJar(Paths.get(jar.toURI()));
  }

  /** Makes sure that this dir has the jar. A torn jar would stop a JVM, so it appears whole. */
  void publishIn(String localDir) throws IOException {
    Path jar = Paths.get(pathIn(localDir));
    if (published.contains(localDir) && jar.toFile().length() == bytes.length) {
      return;
    }
    published.remove(localDir);
    if (!LocalDir.isSafeInShell(localDir)) {
      throw new IOException(localDir + " is relative or has characters that a shell would act on");
    }
    WholeFile.write(jar, bytes, "r--r--r--");
    published.add(localDir);
  }

  /** The jar on any one of these dirs, so that no single disk is under every container. */
  Optional<String> anyCopyOn(List<String> goodDirs) {
    List<String> dirs = published.stream().filter(goodDirs::contains).collect(toList());
    return dirs.isEmpty()
        ? Optional.empty()
        : Optional.of(pathIn(dirs.get(ThreadLocalRandom.current().nextInt(dirs.size()))));
  }

  private static String pathIn(String localDir) {
    return localDir + "/filecache/" + NAME;
  }
}
