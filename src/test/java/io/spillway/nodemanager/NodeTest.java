package io.spillway.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import io.spillway.metrics.Metrics;
import io.spillway.settings.Setting;
import java.io.StringWriter;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.apache.log4j.SimpleLayout;
import org.apache.log4j.WriterAppender;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.Answers;
import org.mockito.Mockito;

final class NodeTest {
  @Test
  void standsAsideInANodeManagerWhoseInsidesAreNotAsExpected(@TempDir Path home) {
    Configuration conf = new Configuration(false);
    conf.set(YarnConfiguration.NM_LOCAL_DIRS, home + "/flash," + home + "/hdd");
    conf.set(Setting.FLASH_DIRS.key, home + "/flash");
    Context context = mock(Context.class, Answers.RETURNS_DEEP_STUBS);
    Container container = mock(Container.class);
    StringWriter log = new StringWriter();
    org.apache.log4j.Logger.getLogger(Metrics.class)
        .addAppender(new WriterAppender(new SimpleLayout(), log));
    Node node = new Node(context, conf);

    node.start(null);
    node.containerEntered(container, ContainerState.SCHEDULED);
    node.stop();

    org.apache.log4j.Logger.getLogger(Metrics.class).removeAllAppenders();
    assertThat(log.toString()).contains("stands aside: YARN runs as stock");
    Mockito.verifyNoInteractions(container);
  }
}
