package io.spillway.placement;

/** What the policy needs to know about a container. */
public enum Role {
  TASK,
  /** A task that is recognisably not the first attempt. */
  RETRIED_TASK,
  /**
   * A container that outlives failures, and so must not lose its work dir: YARN may launch it there
   * again, or it is given the retries of its own tasks, as a Spark executor is.
   */
  LONG_LIVED,
  APPLICATION_MASTER
}
