package io.spillway.agent;

import io.spillway.agent.engine.Engine;
import io.spillway.agent.engine.flink.FlinkEngine;
import io.spillway.agent.engine.hadoop.HadoopEngine;
import io.spillway.agent.engine.spark.SparkEngine;
import io.spillway.agent.file.Placer;
import java.util.Arrays;
import java.util.List;

/** The list of engines. A new engine is a package under {@code engine}, and a line here. */
public final class Engines {
  private Engines() {}

  public static List<Engine> all(Placer placer) {
    return Arrays.asList(
        new HadoopEngine(placer), new SparkEngine(placer), new FlinkEngine(placer));
  }
}
