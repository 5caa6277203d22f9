package io.spillway.testing;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Tests that share a cluster, and start nodes of their own in it. */
public abstract class OnOneCluster {
  protected static Cluster cluster;

  @BeforeAll
  static void startCluster(@TempDir Path clusterHome) throws Exception {
    cluster = new Cluster(clusterHome);
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @AfterEach
  void stopNodes() {
    cluster.stopNodes();
  }
}
