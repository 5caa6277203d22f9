package io.spillway.nodemanager.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jobs.SparkRun;
import io.spillway.reflect.Reflect;
import io.spillway.store.Mount;
import io.spillway.testing.Cluster;
import io.spillway.testing.ClusterNode;
import io.spillway.testing.Placed;
import io.spillway.testing.SmallDrive;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Spark's own shuffle service, in a class loader of its own in a NodeManager. */
@Timeout(120)
final class SparkShuffleServiceIT {
  private static final String APP = "application_1_0001";

  @Test
  void itServesNoOutputIndexOrCachedBlockThatIsNotWhole(@TempDir Path home) throws Exception {
    try (SmallDrive drive = new SmallDrive(home, 32);
        Cluster cluster = new Cluster(home)) {
      Configuration settings = cluster.nodeSettings(drive.root.resolve("yarn"));
      SparkRun.addShuffleService(settings);
      ClusterNode node = cluster.start(settings);
      Path names = Files.createDirectories(node.home.resolve("hdd1/blockmgr-1/00"));
      Path flash = node.localDirs.get(0);
      long mount = new Mount(flash).id();
      Object resolver = resolverOf(node, names.getParent());
      byte[] index = ByteBuffer.allocate(16).putLong(0).putLong(8).array();
      long[][] indexAndDataMounts = {{mount, mount}, {mount + 1, mount}, {mount, mount + 1}};
      for (int map = 0; map < indexAndDataMounts.length; map++) {
        String name = "shuffle_1_" + map + "_0";
        Placed.write(names.resolve(name + ".index"), flash, indexAndDataMounts[map][0], index);
        Placed.write(names.resolve(name + ".data"), flash, indexAndDataMounts[map][1], new byte[8]);
      }
      Placed.write(names.resolve("rdd_1_0"), flash, mount, new byte[8]);

      assertThat(Reflect.call(resolver, "getRddBlockData", APP, "1", 1, 0)).isNotNull();
      assertThat(block(resolver, 0)).isNotNull();
      Files.write(names.resolve("rdd_1_0"), new byte[0]);

      assertThatThrownBy(() -> block(resolver, 1)).hasMessageContaining(".index+");
      assertThatThrownBy(() -> block(resolver, 2)).hasMessageContaining(".data+");
      assertThatThrownBy(() -> Reflect.call(resolver, "getRddBlockData", APP, "1", 1, 0))
          .hasMessageContaining("0 of its 8 bytes");
    }
  }

  private static Object block(Object resolver, long map) throws IOException {
    return Reflect.call(resolver, "getContinuousBlocksData", APP, "1", 1, map, 0, 1);
  }

  /** The service's resolver, told of an executor that has this one dir. */
  private static Object resolverOf(ClusterNode node, Path dir) throws Exception {
    Object service =
        ((Map<?, ?>) Reflect.field(node.context.getAuxServices(), "serviceMap"))
            .get("spark_shuffle");
    Object resolver =
        Reflect.field(
            Reflect.field(Reflect.field(service, "wrapped"), "blockHandler"), "blockManager");
    Class<?> info =
        resolver
            .getClass()
            .getClassLoader()
            .loadClass("org.apache.spark.network.shuffle.protocol.ExecutorShuffleInfo");
    Object executor =
        info.getConstructor(String[].class, int.class, String.class)
            .newInstance(new String[] {dir.toString()}, 1, "sort");
    resolver
        .getClass()
        .getMethod("registerExecutor", String.class, String.class, info)
        .invoke(resolver, APP, "1", executor);
    return resolver;
  }
}
