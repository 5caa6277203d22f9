package io.spillway.agent.file;

import io.spillway.protocol.MoveOrder;
import java.io.File;
import java.util.Collections;
import java.util.List;

/** An engine's finished files that may be moved off flash. */
public interface Outputs {
  /** For an engine none of whose files outlive their task. */
  Outputs NONE =
      new Outputs() {
        @Override
        public List<File> list(MoveOrder order) {
          return Collections.emptyList();
        }

        @Override
        public boolean isCold(File name, long idleMillis) {
          return false;
        }

        @Override
        public boolean knowsLastUse() {
          return false;
        }
      };

  /**
   * The names of those that the order covers. The least lately used come first, if that is known.
   * Each is a link to a file on the order's volume, and is looked at just before it is moved.
   */
  List<File> list(MoveOrder order);

  /** Whether the file is whole, and as far as this JVM knows has gone unused for this long. */
  boolean isCold(File name, long idleMillis);

  /**
   * Whether this JVM sees every use that it makes of its own outputs. If not, outputs move only
   * when the whole application is idle, and a few of its agents move them all.
   */
  boolean knowsLastUse();

  /**
   * Whether the file is of a container that has ended, so that nobody would free a copy's bytes.
   */
  default boolean isOfDeparted(File stored) {
    return false;
  }

  /** Called about once a second while the JVM is running tasks. */
  default void jvmIsBusy() {}
}
