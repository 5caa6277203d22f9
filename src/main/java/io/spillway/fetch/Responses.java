package io.spillway.fetch;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What one shuffle protocol's server writes to its connections. */
public interface Responses {
  /** The block of an output that the message sends, or null for any other message. */
  @Nullable Block blockOf(Object message);

  /** Returns what to write so that these bytes are sent in place of the message's block. */
  Object withBytes(Object message, byte[] bytes, Netty netty) throws IOException;

  /** Whether messages must leave in the order in which they were written. */
  boolean areOrdered();
}
