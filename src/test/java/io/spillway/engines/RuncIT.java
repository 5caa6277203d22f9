package io.spillway.engines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Strings;
import io.spillway.store.Mount;
import io.spillway.store.Stamp;
import io.spillway.testing.Cluster;
import io.spillway.testing.OnSecureNode;
import io.spillway.testing.Processes;
import io.spillway.testing.Puppet;
import io.spillway.testing.RawApp;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/**
 * YARN's runC runtime. The image holds only links, and the container is lent this machine's /usr.
 */
@Tag("slow")
@Timeout(200)
@EnabledIfEnvironmentVariable(named = "SPILLWAY_TEST_HADOOP_HOME", matches = ".+")
final class RuncIT extends OnSecureNode {
  private static final String RUNC = "yarn.nodemanager.runtime.linux.runc.";
  private static final String IMAGES = "/runc-root";
  private static final String HASH = Strings.repeat("a", 64);

  @BeforeAll
  static void start() throws Exception {
    assumeTrue(
        new File("/usr/sbin/runc").exists() && new File("/usr/bin/mksquashfs").exists(),
        "runc or mksquashfs is missing");
    // A container gets a /tmp of its own, so YARN's dirs must lie elsewhere.
    Path shared = Files.createTempDirectory(Paths.get("/srv"), "spillway");
    UNDO.delete(shared);
    Path mounts = shared.resolve("runc");
    // The executor keeps the layers of images mounted.
    UNDO.add(() ->
        Processes.run(
            "bash", "-c", "findmnt -rno TARGET | grep \"^$0/\" | xargs -r umount", mounts));
    prepare(
        shared,
        64,
        "feature.runc.enabled=true",
        "[runc]",
        "  runc.binary=/usr/sbin/runc",
        "  runc.run-root=" + mounts,
        "  runc.allowed.ro-mounts=/usr,/etc," + shared,
        "  runc.allowed.rw-mounts=" + shared);
    publishImage();
    Cluster.set(
        node.settings,
        "yarn.nodemanager.runtime.linux.allowed-runtimes=default,runc",
        RUNC + "image-name=" + HASH,
        RUNC + "image-tag-to-manifest-plugin.hdfs-hash-file=" + IMAGES + "/tags",
        RUNC
            + "default-ro-mounts="
            + Stream.of("/usr", "/etc", home + "/hadoop", home + "/test-classes")
                .map(dir -> dir + ":" + dir)
                .collect(joining(",")));
    node.start();
  }

  @Test
  void aContainersFilesGetFlashAndAreRescued() throws Exception {
    try (RawApp ann = new RawApp(cluster, realm.login(ANN))) {
      Puppet task = new Puppet(ann, home, classpath);
      task.launch.getEnvironment().put("YARN_CONTAINER_RUNTIME_TYPE", "runc");
      task.launch
          .getEnvironment()
          .put("YARN_CONTAINER_RUNTIME_RUNC_MOUNTS", task.dir + ":" + task.dir + ":rw");

      Path onFlash = task.start().write();
      Path rescued = task.write(80);

      assertThat(Processes.run("findmnt", "-rno", "TARGET")).contains(task.id().toString());
      assertThat(onFlash).startsWith(drive.root);
      assertThat(Stamp.of(onFlash.toString()).mount).isEqualTo(new Mount(drive.root).id());
      assertThat(rescued).isSymbolicLink().startsWith(node.home);
      assertThat(task.finish()).isZero();
    }
  }

  private static void publishImage() throws Exception {
    Path root = Files.createDirectory(home.resolve("image"));
    for (String dir : Arrays.asList("bin", "lib", "lib64")) {
      Files.createSymbolicLink(root.resolve(dir), Paths.get("usr", dir));
    }
    Processes.run("mksquashfs", root, home.resolve("layer"), "-quiet");
    String blob =
        "{'mediaType': 'application/vnd.docker.%s', 'size': 1, 'digest': 'sha256:" + HASH + "'}";
    String manifest =
        "{'schemaVersion': 2, 'config': "
            + String.format(blob, "container.image.v1+json")
            + ", 'layers': ["
            + String.format(blob, "image.rootfs.diff.tar.gzip")
            + "]}";
    publish("layers/" + HASH + ".sqsh", Files.readAllBytes(home.resolve("layer")));
    publish("manifests/" + HASH, manifest.replace('\'', '"').getBytes(UTF_8));
    publish("config/" + HASH, "{\"config\": {\"Env\": [\"PATH=/usr/bin\"]}}".getBytes(UTF_8));
    publish("tags", ("links:" + HASH + "\n").getBytes(UTF_8));
  }

  private static void publish(String name, byte[] bytes) throws IOException {
    try (OutputStream out =
        FileSystem.get(cluster.conf).create(new org.apache.hadoop.fs.Path(IMAGES, name))) {
      out.write(bytes);
    }
  }
}
