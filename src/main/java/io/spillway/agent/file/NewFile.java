package io.spillway.agent.file;

import io.spillway.protocol.Kind;
import java.io.File;

/** What an engine says about a file that it is about to write. */
public final class NewFile {
  /** How a reader will know that the file is whole, which decides when its link is made. */
  public enum Proof {
    /** The link is made on closing, and says how long the file is. Readers use {@link Reads}. */
    STAMP,
    /** Only its writer reads it, knowing its length, so it gets no link at all. */
    WRITER,
    /** The format has checksums. The link is made on opening. */
    CHECKSUMS,
    /**
     * Its readers use {@link Reads}, and know its length themselves. The link is made on opening.
     */
    MOUNT,
    /** Nothing checks it, so on flash it is synced on closing. The link is made on opening. */
    SYNC
  }

  final File name;
  final Kind kind;
  final String storedPath;
  final Proof proof;

  /** Set if no file can have the name yet, so that its hard disk need not be asked. */
  public boolean nameIsFree;

  /**
   * Describes a file.
   *
   * @param name its path on a hard disk, by which the engine knows it
   * @param storedPath where its bytes go in the application's dir on any other volume
   */
  public NewFile(File name, Kind kind, String storedPath, Proof proof) {
    this.name = new File(name.getPath());
    this.kind = kind;
    this.storedPath = storedPath;
    this.proof = proof;
  }

  boolean isLinkedWhileOpen() {
    return proof != Proof.STAMP && proof != Proof.WRITER;
  }
}
