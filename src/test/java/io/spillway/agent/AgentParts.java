package io.spillway.agent;

import io.spillway.protocol.Kind;
import io.spillway.testing.LocalService;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;

/** Lends the package's classes to benchmarks elsewhere. */
public final class AgentParts {
  private final Agent agent;
  private final String dirs;

  public AgentParts(LocalService service) {
    dirs = String.join(",", service.appDirs);
    agent = new Agent(service.startContainer(), dirs);
  }

  public File allocate(String name, long hint) throws Exception {
    return new File(agent.hadoop.allocate(dirs, name, hint, true));
  }

  public FileOutputStream open(File file, boolean append) throws IOException {
    return agent.hadoop.open(file, append);
  }

  public boolean delete(File file) {
    return agent.links.delete(file, Kind.SPILL);
  }

  Agent agent() {
    return agent;
  }
}
