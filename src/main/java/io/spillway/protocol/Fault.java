package io.spillway.protocol;

/** What an agent reports in place of a log line. The order is part of the wire format. */
public enum Fault {
  HADOOP_MISMATCH("its Hadoop classes do not match Spillway's hooks, so they run as stock"),
  SPARK_MISMATCH("its Spark classes do not match Spillway's hooks, so they run as stock"),
  HOOK_THREW("a hook failed, so a file was placed as stock would place it"),
  UNANSWERED("its agent got no answer in time and used a hard disk"),
  RESCUE_FAILED("a file could not be moved from flash to a hard disk"),
  FLINK_MISMATCH("its Flink classes do not match Spillway's hooks, so they run as stock");

  private final String meaning;

  Fault(String meaning) {
    this.meaning = meaning;
  }

  public String meaning() {
    return meaning;
  }
}
