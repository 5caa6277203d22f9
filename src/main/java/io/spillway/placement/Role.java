package io.spillway.placement;

/** What the policy needs to know about a container. */
public enum Role {
  TASK,
  /** A task that is recognisably not the first attempt. */
  RETRIED_TASK,
  /**
   * It outlives its tasks and is given their retries, so with its work dir lost it fails its job.
   */
  SPARK_EXECUTOR,
  APPLICATION_MASTER
}
