package io.spillway.agent.engine;

import io.spillway.agent.file.Outputs;
import io.spillway.agent.weave.HookGroup;
import java.util.List;

/**
 * All that the agent knows of one engine. An engine is made once, with the {@link
 * io.spillway.agent.file.Placer} that its hooks then use, before any of the job's classes is
 * loaded.
 */
public interface Engine {
  /** Where the engine's classes create, read, rename and delete their temporary files. */
  List<HookGroup> hooks();

  /** Which of those files can be moved off flash. */
  Outputs outputs();

  /** Called about once a second, on the agent's own thread. */
  default void tend() {}
}
