package io.spillway;

import static java.util.Objects.requireNonNull;

import io.spillway.nodemanager.Node;
import io.spillway.settings.Wiring;
import java.nio.ByteBuffer;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.jspecify.annotations.Nullable;

/** The half of the plugin that starts and stops with the NodeManager. */
public final class SpillwayService extends AuxiliaryService {
  private @Nullable SpillwayListener listener;
  private @Nullable Node node;

  public SpillwayService() {
    super("spillway");
  }

  @Override
  protected void serviceInit(Configuration conf) throws Exception {
    Wiring.requireListener(conf);
    listener = SpillwayListener.of(conf);
    if (listener == null) {
      throw Wiring.separateClassLoader();
    }
    node = new Node(listener.context(), conf);
    super.serviceInit(conf);
  }

  @Override
  protected void serviceStart() throws Exception {
    requireNonNull(listener).reportTo(node);
    org.apache.hadoop.fs.Path recovery = getRecoveryPath();
    requireNonNull(node).start(recovery == null ? null : Paths.get(recovery.toUri().getPath()));
    super.serviceStart();
  }

  @Override
  protected void serviceStop() throws Exception {
    if (listener != null && node != null) {
      listener.reportTo(null);
      node.stop();
    }
    super.serviceStop();
  }

  @Override
  public void initializeApplication(ApplicationInitializationContext application) {}

  @Override
  public void stopApplication(ApplicationTerminationContext application) {
    requireNonNull(node).applicationEnded(application.getApplicationId());
  }

  // Metadata would be copied into every container's environment.
  @Override
  public ByteBuffer getMetaData() {
    return ByteBuffer.allocate(0);
  }
}
