package io.spillway.agent.engine.toy;

import io.spillway.agent.engine.Engine;
import io.spillway.agent.file.NewFile;
import io.spillway.agent.file.Outputs;
import io.spillway.agent.file.Placer;
import io.spillway.agent.file.StreamHooks;
import io.spillway.agent.weave.HookGroup;
import io.spillway.protocol.Fault;
import io.spillway.protocol.Kind;
import io.spillway.store.Store;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** All that Spillway needs to know of {@link ToyRuntime}. docs/contributing.md walks through it. */
public final class ToyEngine implements Engine {
  private static final String HERE = "io/spillway/agent/engine/toy/";

  private static volatile Placer placer;

  @SuppressWarnings("StaticAssignmentInConstructor") // Hooks are static methods.
  ToyEngine(Placer given) {
    placer = given;
  }

  @Override
  public List<HookGroup> hooks() {
    return Arrays.asList(
        new HookGroup(Fault.HOOK_THREW)
            .hook(
                HERE + "ToyRuntime",
                StreamHooks.writes("applyAsLong", HERE + "ToyEngine.open"),
                StreamHooks.reads("applyAsLong", HERE + "ToyEngine.read")));
  }

  @Override
  public Outputs outputs() {
    return Outputs.NONE;
  }

  public static FileOutputStream open(File run) throws IOException {
    if (run.getName().equals("bug")) {
      throw new IllegalStateException("a bug in the hook");
    }
    if (!placer.canPlace(run)) {
      return null;
    }
    String link = placer.dirs.relativePathOf(run);
    String stored = Store.pathOf(placer.dirs.containerId, link, Store.PRIVATE_GROUP);
    return placer.open(new NewFile(run, Kind.SPILL, stored, NewFile.Proof.STAMP), 0, false);
  }

  public static FileInputStream read(File run) throws IOException {
    return placer.reads.open(run, false);
  }
}
