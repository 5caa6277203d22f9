package io.spillway.agent.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.protocol.Kind;
import io.spillway.protocol.PlacementService;
import io.spillway.protocol.Ticket;
import io.spillway.testing.LocalService;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

final class ClientTest {
  @Test
  @Timeout(30)
  void givesUpOnAServiceThatNeverAnswers() throws IOException {
    try (ServerSocket paused =
        new ServerSocket(0, 5, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}))) {
      Client client =
          new Client(new Ticket(paused.getLocalPort(), "c", new byte[32], Arrays.asList("/a"), 0));

      for (int request = 0; request < 100; request++) {
        assertThat(place(client)).isNull();
      }
    }
  }

  @Test
  void doesNotTrustAServiceThatLacksItsSecret(@TempDir Path home) throws IOException {
    try (LocalService impostor = new LocalService(home, home, 1, "100m")) {
      Ticket real = impostor.startContainer();
      Client client =
          new Client(new Ticket(real.port, real.containerId, new byte[32], real.appDirs, 1));

      assertThat(place(client)).isNull();
      assertThat(impostor.metric("ClientsRefused")).as("no proof was sent to it").isZero();
    }
  }

  private static Object place(Client client) {
    return client.service.place(1, Kind.SPILL, 0, -1L, PlacementService.NO_VOLUME);
  }
}
