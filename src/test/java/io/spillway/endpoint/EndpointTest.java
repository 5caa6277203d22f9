package io.spillway.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.spillway.protocol.Message;
import io.spillway.protocol.Ticket;
import io.spillway.testing.LocalService;
import io.spillway.testing.Processes;
import io.spillway.testing.RawClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
final class EndpointTest {
  @TempDir Path home;
  private LocalService service;
  private Ticket ticket;

  @BeforeEach
  void start() throws IOException {
    service = new LocalService(home, home, 1, "100m");
    ticket = service.startContainer();
  }

  @AfterEach
  void othersAreStillServed() throws IOException {
    try (LocalService running = service;
        RawClient other = RawClient.of(running.startContainer())) {
      assertThat(other.place(1, 1000).volume).isZero();
      assertThat(running.metric("InternalErrors")).isZero();
    }
  }

  @Test
  void promisesEndWhenTheConnectionDoes() throws Exception {
    try (RawClient client = RawClient.of(ticket)) {
      assertThat(client.place(1, 1 << 20).bytes).isEqualTo(service.metric("FlashReservedBytes"));
    }
    Processes.await("the promise to end", () -> service.metric("FlashReservedBytes") == 0);
  }

  @Test
  void aProcessThatOutlivesItsContainerLosesItsPromisesAndItsConnection() throws IOException {
    try (RawClient client = RawClient.of(ticket)) {
      client.place(1, 1 << 20);
      service.ledger.containerEnded(ticket.containerId);

      assertThat(service.metric("FlashReservedBytes")).isZero();
      assertThat(client.isHungUpOn()).isTrue();
    }
    try (RawClient again = RawClient.of(ticket)) {
      assertThat(again.isHungUpOn()).isTrue();
    }
  }

  @Test
  void oneContainersSecretDoesNotOpenAnothers() throws IOException {
    Ticket other = service.startContainer();
    try (RawClient client =
        new RawClient(ticket.port).shakeHands(other.containerId, ticket.secret)) {
      assertThat(client.isHungUpOn()).isTrue();
    }
    assertThat(service.metric("ClientsRefused")).isOne();
  }

  @Property(seed = "3", tries = 20)
  void noiseIsRefusedBeforeAndAfterTheHandshake(@ForAll long seed, @ForAll boolean authenticated)
      throws IOException {
    Path dir = Files.createTempDirectory("noise");
    byte[] noise = new byte[4096];
    new Random(seed).nextBytes(noise);
    try (LocalService fresh = new LocalService(dir, dir, 1, "100m")) {
      Ticket known = fresh.startContainer();
      try (RawClient client = authenticated ? RawClient.of(known) : new RawClient(known.port)) {
        client.send(noise);
        assertThat(client.isHungUpOn()).isTrue();
      }
      assertThat(fresh.metric("ClientsRefused")).isOne();
    } finally {
      MoreFiles.deleteRecursively(dir, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  @Test
  void silentStrangersAreDroppedOldestFirstAndThenForBeingSlow() throws IOException {
    List<RawClient> strangers = new ArrayList<>();
    try {
      while (strangers.size() < Endpoint.MAX_HANDSHAKES + 10) {
        strangers.add(new RawClient(ticket.port));
      }
      try (RawClient honest = RawClient.of(ticket)) {
        assertThat(honest.place(1, 1).volume).isZero();
      }
      assertThat(strangers.get(0).isHungUpOn()).isTrue();
      assertThat(Iterables.getLast(strangers).isHungUpOn()).isTrue();
    } finally {
      for (RawClient stranger : strangers) {
        stranger.close();
      }
    }
  }

  @Test
  void aClientThatFloodsAndNeverReadsIsDropped() throws IOException {
    ByteArrayOutputStream burst = new ByteArrayOutputStream();
    for (int lease = 0; lease < 5000; lease++) {
      burst.write(RawClient.frame(Message.Verb.PLACE, Message.NO_VOLUME, lease, 1));
    }
    try (RawClient flood = RawClient.of(ticket);
        RawClient honest = RawClient.of(service.startContainer())) {
      assertThatThrownBy(
              () -> {
                for (int round = 0; round < 2000; round++) {
                  flood.send(burst.toByteArray());
                  assertThat(honest.place(1, 1).volume).isNotNegative();
                }
              })
          .isInstanceOf(SocketException.class);
      assertThat(honest.place(1, 1).volume).isZero();
    }
  }

  @Test
  void aTicketOutlivesARestart() throws IOException {
    service.stopEndpoint();
    service.restart();

    try (RawClient client = RawClient.of(ticket)) {
      assertThat(client.place(1, 1).volume).isZero();
    }
    assertThat(Files.getPosixFilePermissions(home.resolve("identity")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }
}
