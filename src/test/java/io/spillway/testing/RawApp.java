package io.spillway.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.NMTokenCache;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.util.Records;

/** An application whose master is the test itself, so that it can start any container. */
public final class RawApp implements AutoCloseable {
  public final ApplicationId id;
  public final NMClient nodes = NMClient.createNMClient();
  private final Path home;
  private final YarnClient yarn = YarnClient.createYarnClient();
  private final AMRMClient<AMRMClient.ContainerRequest> scheduler = AMRMClient.createAMRMClient();
  private final Map<ContainerId, Integer> exitCodes = new HashMap<>();

  public RawApp(Cluster cluster) throws Exception {
    this(cluster, UserGroupInformation.getCurrentUser());
  }

  public RawApp(Cluster cluster, UserGroupInformation user) throws Exception {
    home = cluster.home;
    id = user.doAs((PrivilegedExceptionAction<ApplicationId>) () -> submit(cluster.conf));
    Processes.await(
        "the application to start",
        () ->
            cluster.attemptOf(id) != null
                && cluster.attemptOf(id).getAppAttemptState() == RMAppAttemptState.LAUNCHED);
    Token<?> token = new Token<>(cluster.attemptOf(id).getAMRMToken());
    SecurityUtil.setTokenService(
        token, cluster.conf.getSocketAddr(YarnConfiguration.RM_SCHEDULER_ADDRESS, "", 0));
    UserGroupInformation master = UserGroupInformation.createRemoteUser(user.getShortUserName());
    master.addToken(token);
    NMTokenCache tokens = new NMTokenCache();
    scheduler.setNMTokenCache(tokens);
    nodes.setNMTokenCache(tokens);
    nodes.cleanupRunningContainersOnStop(false);
    nodes.init(cluster.conf);
    nodes.start();
    master.doAs(
        (PrivilegedExceptionAction<Object>)
            () -> {
              scheduler.init(cluster.conf);
              scheduler.start();
              return scheduler.registerApplicationMaster("localhost", 0, "");
            });
  }

  /** Starts a container that writes files when it is told to. */
  public Puppet puppet() throws Exception {
    return new Puppet(this, home, Processes.jobClasspath()).start();
  }

  public Container start(ContainerLaunchContext launch) throws Exception {
    AMRMClient.ContainerRequest request =
        new AMRMClient.ContainerRequest(
            Resource.newInstance(512, 1), null, null, Priority.newInstance(1));
    scheduler.addContainerRequest(request);
    List<Container> given = new ArrayList<>();
    Processes.await("a container", () -> given.addAll(heartbeat()));
    scheduler.removeContainerRequest(request);
    nodes.startContainer(given.get(0), launch);
    return given.get(0);
  }

  /** Runs a shell command in a container, and returns its exit code. */
  public int run(String command) throws Exception {
    return awaitExit(
        start(
            ContainerLaunchContext.newInstance(
                null, new HashMap<>(), Arrays.asList(command), null, null, null)));
  }

  public int awaitExit(Container container) throws Exception {
    Processes.await("the container to end", () -> hasEnded(container));
    return exitCodes.get(container.getId());
  }

  boolean hasEnded(Container container) throws Exception {
    heartbeat();
    return exitCodes.containsKey(container.getId());
  }

  @Override
  public void close() throws IOException, YarnException {
    scheduler.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
    scheduler.stop();
    nodes.stop();
    yarn.stop();
  }

  private List<Container> heartbeat() throws Exception {
    AllocateResponse response = scheduler.allocate(0);
    response
        .getCompletedContainersStatuses()
        .forEach(ended -> exitCodes.put(ended.getContainerId(), ended.getExitStatus()));
    return response.getAllocatedContainers();
  }

  private ApplicationId submit(Configuration conf) throws Exception {
    yarn.init(conf);
    yarn.start();
    ApplicationSubmissionContext app = yarn.createApplication().getApplicationSubmissionContext();
    app.setUnmanagedAM(true);
    app.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    return yarn.submitApplication(app);
  }
}
