package io.spillway.protocol;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;

/** All that an agent needs to know. It travels as a secret key in the container's credentials. */
public final class Ticket {
  public static final String ALIAS = "io.spillway.ticket";

  /** The variable with the flash dirs that YARN gave a container, which LOCAL_DIRS leaves out. */
  public static final String FLASH_DIRS = "SPILLWAY_FLASH_DIRS";

  public static final int SECRET_BYTES = 32;
  private static final int VERSION = 1;

  public final int port;
  public final String containerId;
  public final byte[] secret;

  /** The application's dir on each volume, in the service's order. */
  public final List<String> appDirs;

  /** The volumes that are flash, one bit each. */
  public final long flash;

  public Ticket(int port, String containerId, byte[] secret, List<String> appDirs, long flash) {
    this.port = port;
    this.containerId = containerId;
    this.secret = secret;
    this.appDirs = appDirs;
    this.flash = flash;
  }

  public byte[] toBytes() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeByte(VERSION);
    out.writeInt(port);
    out.writeUTF(containerId);
    out.write(secret);
    out.writeLong(flash);
    out.writeByte(appDirs.size());
    for (String dir : appDirs) {
      out.writeUTF(dir);
    }
    return bytes.toByteArray();
  }

  public static Ticket fromBytes(byte[] bytes) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    if (in.readByte() != VERSION) {
      throw new ProtocolException("the ticket is of another version");
    }
    int port = in.readInt();
    String containerId = in.readUTF();
    byte[] secret = new byte[SECRET_BYTES];
    in.readFully(secret);
    long flash = in.readLong();
    List<String> appDirs = new ArrayList<>();
    for (int left = in.readByte(); left > 0; left--) {
      appDirs.add(in.readUTF());
    }
    return new Ticket(port, containerId, secret, appDirs, flash);
  }
}
