package io.spillway.agent.weave;

/** An engine's classes are not what its hooks expect. The message names the class and the hook. */
final class MismatchException extends Exception {
  private static final long serialVersionUID = 1;

  MismatchException(String message) {
    super(message);
  }
}
