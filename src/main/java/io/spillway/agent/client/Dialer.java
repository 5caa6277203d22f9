package io.spillway.agent.client;

import io.spillway.protocol.Handshake;
import io.spillway.protocol.Ticket;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.security.MessageDigest;

/**
 * Opens connections to the service. They are plain sockets, which a task's interrupt does not
 * close.
 */
final class Dialer {
  static final int TIMEOUT_MILLIS = 2000;

  private Dialer() {}

  /** Returns a socket on which both sides have proved themselves. */
  static Socket connect(Ticket ticket, Handshake.Purpose purpose) throws IOException {
    Socket socket = new Socket(java.net.Proxy.NO_PROXY);
    try {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(TIMEOUT_MILLIS);
      InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
      socket.connect(new InetSocketAddress(loopback, ticket.port), TIMEOUT_MILLIS);
      shakeHands(socket, ticket, purpose);
      return socket;
    } catch (IOException | SecurityException e) {
      Quietly.close(socket);
      throw e;
    }
  }

  private static void shakeHands(Socket open, Ticket ticket, Handshake.Purpose purpose)
      throws IOException {
    byte[] nonce = new byte[Handshake.NONCE_BYTES];
    // The same source as SecureRandom's, without its start-up.
    try (DataInputStream random = new DataInputStream(new FileInputStream("/dev/urandom"))) {
      random.readFully(nonce);
    }
    byte[] hello = Handshake.hello(purpose, ticket.containerId, nonce);
    open.getOutputStream().write(hello);
    DataInputStream in = new DataInputStream(open.getInputStream());
    byte[] serviceNonce = new byte[Handshake.NONCE_BYTES];
    byte[] serviceProof = new byte[Handshake.PROOF_BYTES];
    in.readFully(serviceNonce);
    in.readFully(serviceProof);
    Handshake handshake = new Handshake(ticket.secret, ticket.port, hello, serviceNonce);
    if (!MessageDigest.isEqual(serviceProof, handshake.serviceProof())) {
      throw new ProtocolException("something other than Spillway listens on its port");
    }
    open.getOutputStream().write(handshake.agentProof());
  }
}
