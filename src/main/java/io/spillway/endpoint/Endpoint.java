package io.spillway.endpoint;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import com.google.common.io.Closeables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.spillway.metrics.Metrics;
import io.spillway.placement.Ledger;
import io.spillway.window.ReadAhead;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.SecureRandom;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The loopback socket that agents ask. One thread serves them all and never waits for any. */
public final class Endpoint implements Closeable {
  private static final int BACKLOG = 1024;

  /** Beyond this many clients that have not proved themselves, the oldest is dropped. */
  static final int MAX_HANDSHAKES = 512;

  private static final long HANDSHAKE_NANOS = SECONDS.toNanos(5);
  private static final long TICK_MILLIS = 100;

  /** A client that sends more than this in a tick is not read again until the next. */
  private static final int MAX_FRAMES_PER_TICK = 10_000;

  final Identity identity;
  final Ledger ledger;
  final ReadAhead readAhead;
  final Metrics metrics;
  final int volumes;
  final SecureRandom random = new SecureRandom();

  /** Has a container's id once for each connection on which it asks for blocks. */
  final Multiset<String> blockConnections = HashMultiset.create();

  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  private final ServerSocketChannel server = ServerSocketChannel.open();
  private final Selector selector = Selector.open();
  private final Set<SelectionKey> shakingHands = new LinkedHashSet<>();
  private final ByteBuffer answers = ByteBuffer.allocateDirect(1024);
  private final Thread thread = new Thread(this::run, "spillway-endpoint");
  private volatile boolean closed;

  /** Starts listening: on the identity's port if that is free, or else on any. */
  public Endpoint(Identity identity, Ledger ledger, ReadAhead readAhead, Metrics metrics)
      throws IOException {
    this.readAhead = readAhead;
    this.identity = identity;
    this.ledger = ledger;
    this.metrics = metrics;
    this.volumes = ledger.status().size();
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    server.setOption(StandardSocketOptions.SO_REUSEADDR, true);
    try {
      server.bind(new InetSocketAddress(loopback, identity.port), BACKLOG);
    } catch (BindException e) {
      metrics.failed("listen on its old port, so running containers will use hard disks", e);
      server.bind(new InetSocketAddress(loopback, 0), BACKLOG);
    }
    server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    thread.setDaemon(true);
    thread.start();
  }

  public int port() {
    return server.socket().getLocalPort();
  }

  @Override
  public void close() throws IOException {
    closed = true;
    selector.wakeup();
    Uninterruptibles.joinUninterruptibly(thread);
    for (SelectionKey key : ImmutableList.copyOf(selector.keys())) {
      drop(key);
    }
    selector.close();
  }

  /** Runs a task on the endpoint's thread. */
  void execute(Runnable task) {
    tasks.add(task);
    selector.wakeup();
  }

  /** Has a connection served again when its socket can take bytes. */
  void wantsToWrite(ByteChannel channel) {
    if (channel instanceof SocketChannel) {
      ((SocketChannel) channel).keyFor(selector).interestOps(SelectionKey.OP_WRITE);
    }
  }

  private void run() {
    long nextTick = System.nanoTime();
    while (!closed) {
      try {
        // With no agent connected there is nothing to time, unless accepting has been paused.
        boolean idle = selector.keys().size() == 1 && server.keyFor(selector).interestOps() != 0;
        selector.select(idle ? 0 : TICK_MILLIS);
        for (Iterator<SelectionKey> ready = selector.selectedKeys().iterator(); ready.hasNext(); ) {
          SelectionKey key = ready.next();
          ready.remove();
          if (key.channel().equals(server)) {
            accept(key);
          } else if (key.isValid()) {
            serve(key);
          }
        }
        for (Runnable task; (task = tasks.poll()) != null; ) {
          task.run();
        }
        if (System.nanoTime() - nextTick >= 0) {
          nextTick = System.nanoTime() + MILLISECONDS.toNanos(TICK_MILLIS);
          tick();
        }
      } catch (Throwable e) {
        metrics.failed("serve its agents", e);
      }
    }
  }

  private void accept(SelectionKey serverKey) {
    SocketChannel channel = null;
    try {
      channel = server.accept();
      if (channel == null) {
        return;
      }
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
      shakingHands.add(
          channel.register(selector, SelectionKey.OP_READ, new Connection(this, channel)));
    } catch (IOException e) {
      // Most likely out of descriptors. Trying again at once would spin.
      serverKey.interestOps(0);
      metrics.failed("accept a connection", e);
      close(channel);
    }
    if (shakingHands.size() > MAX_HANDSHAKES) {
      refuse(shakingHands.iterator().next(), "too many clients are shaking hands");
    }
  }

  private void serve(SelectionKey key) {
    Connection connection = (Connection) key.attachment();
    boolean wasShakingHands = !connection.isAuthenticated();
    try {
      if (!connection.serve(answers)) {
        drop(key);
      } else {
        key.interestOps(connection.recentFrames > MAX_FRAMES_PER_TICK ? 0 : interestOf(connection));
      }
      if (wasShakingHands && connection.isAuthenticated()) {
        shakingHands.remove(key);
      }
    } catch (ProtocolException e) {
      refuse(key, String.valueOf(e.getMessage()));
    } catch (IOException e) {
      drop(key);
    } catch (RuntimeException e) {
      if (!connection.hasOutlivedContainer()) {
        metrics.failed("answer an agent", e);
      }
      drop(key);
    }
  }

  private void tick() {
    for (SelectionKey key : ImmutableList.copyOf(selector.keys())) {
      Connection connection = (Connection) key.attachment();
      if (!key.isValid()) {
        continue;
      }
      if (connection == null) {
        key.interestOps(SelectionKey.OP_ACCEPT);
      } else if (connection.hasOutlivedContainer()) {
        drop(key);
      } else if (!connection.isAuthenticated()
          && System.nanoTime() - connection.acceptedAt > HANDSHAKE_NANOS) {
        refuse(key, "it did not finish its handshake in time");
      } else if (connection.hasLeftAnswerUnread()) {
        refuse(key, "it does not read the blocks that it asks for");
      } else {
        connection.recentFrames = 0;
        key.interestOps(interestOf(connection));
      }
    }
  }

  private static int interestOf(Connection connection) {
    return connection.hasUnwrittenAnswer() ? SelectionKey.OP_WRITE : SelectionKey.OP_READ;
  }

  private void refuse(SelectionKey key, String reason) {
    metrics.refused(reason);
    drop(key);
  }

  private void drop(SelectionKey key) {
    shakingHands.remove(key);
    Connection connection = (Connection) key.attachment();
    if (connection != null) {
      connection.close();
    }
    close(key.channel());
  }

  private void close(@Nullable Closeable channel) {
    try {
      Closeables.close(channel, false);
    } catch (IOException e) {
      metrics.failed("close a connection", e);
    }
  }
}
