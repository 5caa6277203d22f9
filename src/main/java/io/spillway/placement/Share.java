package io.spillway.placement;

/** One application's part of flash, as {@link FairShares} last divided it. */
final class Share {
  long bytes;

  /** The part of it that the application wants and does not hold. */
  long owedBytes;

  /** The part of that which is for short-lived files and windows. */
  long urgentBytes;

  /** Whether another application has been active at the same time as this one. */
  boolean hasHadCompany;
}
