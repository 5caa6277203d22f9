package io.spillway.placement;

/** Whether the operator wants a volume emptied, and whether a scan has shown that it is empty. */
final class Drain {
  private boolean wanted;

  /** Whether the running scan began during this drain, on a volume that has stayed readable. */
  private boolean scanIsTrusted;

  private boolean foundEmpty;

  void setWanted(boolean wanted) {
    this.wanted = wanted;
    if (!wanted) {
      forgetScans();
    }
  }

  void beginScan(boolean readable) {
    scanIsTrusted = wanted && readable;
  }

  void endScan(boolean readable, int applications) {
    foundEmpty = scanIsTrusted && readable && applications == 0;
    scanIsTrusted = false;
  }

  /** A drive that cannot be read looks empty to a scan, and may come back with its files. */
  void forgetScans() {
    scanIsTrusted = false;
    foundEmpty = false;
  }

  boolean isWanted() {
    return wanted;
  }

  boolean isDone() {
    return foundEmpty;
  }
}
