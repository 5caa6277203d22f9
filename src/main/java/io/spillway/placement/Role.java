package io.spillway.placement;

/** What the policy needs to know about a container. */
public enum Role {
  TASK,
  /** A task that is recognisably not the first attempt. */
  RETRIED_TASK,
  APPLICATION_MASTER
}
