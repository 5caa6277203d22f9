package io.spillway.placement;

import io.spillway.protocol.Reason;

/** A decision and its reason. */
final class Decision {
  final Volume volume;
  final Reason reason;
  final long promiseBytes;

  Decision(Volume volume, Reason reason, long promiseBytes) {
    this.volume = volume;
    this.reason = reason;
    this.promiseBytes = promiseBytes;
  }
}
