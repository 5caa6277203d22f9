package io.spillway.nodemanager.cleanup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import io.spillway.testing.LocalService;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.yarn.server.nodemanager.ContainerExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.Mockito;

final class DeleterTest {
  @Test
  void aDeletionThatTheExecutorOnlyLogsAsFailedIsNotCountedOrTriedAgainAtOnce(@TempDir Path home)
      throws Exception {
    ContainerExecutor executor = mock(ContainerExecutor.class);
    try (LocalService service = new LocalService(home, home, 1, "100m")) {
      Deleter deleter = new Deleter(() -> executor, service.metrics);
      Path file = Files.createFile(home.resolve("file"));

      deleter.delete("ann", file);
      deleter.delete("ann", file);

      Mockito.verify(executor).deleteAsUser(Mockito.any());
      assertThat(service.metric("SweptFiles")).isZero();
      assertThat(service.metric("InternalErrors")).isOne();
    }
  }
}
