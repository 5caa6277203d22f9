package io.spillway.metrics;

/** What is counted besides allocations and their bytes. Each name is its metric's. */
public enum Event {
  RESCUED_FILES,
  RESCUED_BYTES,
  MOVED_FILES,
  MOVED_BYTES,
  SWEPT_FILES,
  AGENTS_ADDED,
  AGENTS_ATTACHED,
  CONTAINERS_WITHOUT_AGENT,
  HOOKS_FAILED,
  CLIENTS_REFUSED,
  SETTINGS_APPLIED,
  SETTINGS_REFUSED,
  INTERNAL_ERRORS
}
