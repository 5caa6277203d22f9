package io.spillway.protocol;

import org.jspecify.annotations.Nullable;

/** Carries an agent's frames to the service, in the order given. It never throws. */
public interface Transport {
  int FRAME_BYTES = 32;
  int ANSWER_BYTES = 12;

  /** Sends a frame, and returns its answer in a new array, or null if the service gives none. */
  byte @Nullable [] ask(byte[] frame);

  /** Sends a frame that has no answer. Unless it is urgent, it may wait for the next frame. */
  void tell(byte[] frame, boolean urgent);
}
