package io.spillway.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.spillway.text.Format;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * Asks the ResourceManager for its nodes, through its RPC and so with its failover and Kerberos.
 */
final class ClusterNodes {
  /** Lost and stopped nodes are wanted too, so that they can be shown as not answering. */
  private static final EnumSet<NodeState> STATES =
      EnumSet.complementOf(EnumSet.of(NodeState.DECOMMISSIONED, NodeState.REBOOTED));

  private ClusterNodes() {}

  /** Returns the host and the web port of each. */
  static List<String> list(Configuration conf, double seconds)
      throws IOException, InterruptedException {
    ExecutorService thread =
        Executors.newSingleThreadExecutor(new ThreadFactoryBuilder().setDaemon(true).build());
    try {
      return thread.submit(() -> ask(conf)).get((long) (1000 * seconds), MILLISECONDS);
    } catch (ExecutionException e) {
      throw new IOException(
          "The ResourceManager did not list its nodes: "
              + Failures.describe(Throwables.getRootCause(e)),
          e);
    } catch (TimeoutException e) {
      throw new IOException(
          "The ResourceManager did not answer within "
              + Format.number(seconds)
              + " seconds. Check "
              + YarnConfiguration.RM_ADDRESS
              + ", or raise --timeout.",
          e);
    } finally {
      thread.shutdownNow();
    }
  }

  private static List<String> ask(Configuration conf) throws IOException, YarnException {
    ApplicationClientProtocol manager =
        ClientRMProxy.createRMProxy(conf, ApplicationClientProtocol.class);
    try {
      return manager
          .getClusterNodes(GetClusterNodesRequest.newInstance(STATES))
          .getNodeReports()
          .stream()
          .map(NodeReport::getHttpAddress)
          .collect(toList());
    } finally {
      RPC.stopProxy(manager);
    }
  }
}
