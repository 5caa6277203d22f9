package io.spillway.testing;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;

/**
 * Ports for servers that bind later, and again after a restart. They lie below those that the
 * kernel gives to connections, in a block that no other test JVM uses.
 */
public final class Ports {
  private static final int FIRST = 20_000;
  private static final int END = 32_000;
  private static final int BLOCK = 200;

  /** Bound to the block's first port for as long as this JVM lives. */
  private static ServerSocket claim;

  private static int given;

  private Ports() {}

  public static synchronized int free() throws IOException {
    for (int first = FIRST; claim == null && first < END; first += BLOCK) {
      claim = bind(first);
    }
    for (int tries = 0; claim != null && tries < BLOCK; tries++) {
      try (ServerSocket socket = bind(claim.getLocalPort() + 1 + given++ % (BLOCK - 1))) {
        if (socket != null) {
          return socket.getLocalPort();
        }
      }
    }
    throw new BindException("No port is free");
  }

  private static ServerSocket bind(int port) throws IOException {
    try {
      return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    } catch (BindException taken) {
      return null;
    }
  }
}
