package io.spillway.placement;

import io.spillway.protocol.Kind;

/** A file that needs a place. */
final class Request {
  final Container container;
  final Kind kind;

  /** The size that the writer expects, or 0. */
  final long hintBytes;

  /** The hint corrected by the application's history, or 0. */
  final long expectedBytes;

  /** The volumes that the writer can use, one bit each. */
  final long candidates;

  /** The hard disk on which the file needs no link, if any. */
  final int home;

  Request(Container container, Kind kind, long hintBytes, long candidates, int home) {
    this.container = container;
    this.kind = kind;
    this.hintBytes = hintBytes;
    this.expectedBytes = container.account.profile().expectedBytes(kind, hintBytes);
    this.candidates = candidates;
    this.home = home;
  }

  /** Whether it can neither be rescued nor be told to write elsewhere. */
  boolean isUnbounded() {
    return kind == Kind.SCRATCH || (kind == Kind.NATIVE && hintBytes == 0);
  }
}
