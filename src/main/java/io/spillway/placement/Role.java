package io.spillway.placement;

/** What the policy needs to know about a container. */
public enum Role {
  TASK,
  /** A task that is recognisably not the first attempt. */
  RETRIED_TASK,
  /**
   * An executor is given the retries of its own tasks, so if it lost its work dir they would all
   * fail.
   */
  SPARK_EXECUTOR,
  /** YARN may launch the container again in the same work dir, which must then still be usable. */
  RELAUNCHABLE,
  APPLICATION_MASTER
}
