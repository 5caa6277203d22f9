package io.spillway.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * Lets an agent and the service each prove that it knows the container's secret, without sending
 * it. The agent says hello, the service answers with a nonce and its proof, and the agent sends its
 * own proof.
 */
public final class Handshake {
  public static final int NONCE_BYTES = 16;
  public static final int PROOF_BYTES = 32;
  public static final int HELLO_BYTES = 128;

  /** What a connection carries. */
  public enum Purpose {
    /** {@link Message}s. Its hello starts with "SPW" and the protocol's version. */
    PLACEMENT(0x53505701),
    /** {@link BlockRequest}s. Its hello starts with "SPB" and the protocol's version. */
    BLOCKS(0x53504201);

    private final int magic;

    Purpose(int magic) {
      this.magic = magic;
    }
  }

  private static final int MAX_ID_BYTES = HELLO_BYTES - Integer.BYTES - NONCE_BYTES - 1;

  private final byte[] secret;
  private final int port;
  private final byte[] hello;
  private final byte[] serviceNonce;

  public Handshake(byte[] secret, int port, byte[] hello, byte[] serviceNonce) {
    this.secret = secret;
    this.port = port;
    this.hello = hello;
    this.serviceNonce = serviceNonce;
  }

  public static byte[] hello(Purpose purpose, String containerId, byte[] nonce) {
    byte[] id = containerId.getBytes(US_ASCII);
    ByteBuffer hello = ByteBuffer.allocate(HELLO_BYTES);
    return hello.putInt(purpose.magic).put(nonce).put((byte) id.length).put(id).array();
  }

  public static Purpose purposeOf(byte[] hello) throws ProtocolException {
    for (Purpose purpose : Purpose.values()) {
      if (ByteBuffer.wrap(hello).getInt() == purpose.magic) {
        return purpose;
      }
    }
    throw new ProtocolException("not the hello of this version's agent");
  }

  /** The container that a hello claims to come from. */
  public static String containerOf(byte[] hello) throws ProtocolException {
    int start = HELLO_BYTES - MAX_ID_BYTES;
    int length = hello[start - 1];
    if (length < 0 || length > MAX_ID_BYTES) {
      throw new ProtocolException("not the hello of this version's agent");
    }
    return new String(hello, start, length, US_ASCII);
  }

  public byte[] serviceProof() {
    return proof('S');
  }

  public byte[] agentProof() {
    return proof('A');
  }

  // Every part has a fixed length, so a plain hash cannot be extended, and a container is spared
  // the start-up of javax.crypto. The port stops a relay from an address that the service has left.
  private byte[] proof(char role) {
    MessageDigest digest;
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
    digest.update(secret);
    digest.update(ByteBuffer.allocate(6).putChar(role).putInt(port).array());
    digest.update(hello);
    return digest.digest(serviceNonce);
  }
}
