package io.spillway.agent;

import java.io.File;
import java.io.IOException;

/** Ties an open file's name to its bytes, so that the bytes can move and the name stay. */
interface Anchor {
  /** Where the bytes are. It throws if the file has been renamed or deleted since it was opened. */
  File location() throws IOException;

  /** A new path on this hard disk for a copy. */
  File newLocation(int hdd);

  /** In one atomic step makes the name lead to the copy, then lets go of the original. */
  void switchTo(File copy) throws IOException;

  /** Throws if the file is known not to be whole. */
  void closed(long sizeBytes) throws IOException;
}
