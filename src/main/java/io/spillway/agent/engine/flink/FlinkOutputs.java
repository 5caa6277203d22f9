package io.spillway.agent.engine.flink;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.spillway.agent.file.DeleteWatch;
import io.spillway.agent.file.Outputs;
import io.spillway.protocol.Kind;
import io.spillway.protocol.MoveOrder;
import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** A TaskManager's finished shuffle data. It is cold only while the whole JVM is idle. */
final class FlinkOutputs implements Outputs {
  private final FlinkFiles files;

  FlinkOutputs(FlinkFiles files) {
    this.files = files;
  }

  @Override
  public List<File> list(MoveOrder order) {
    List<File> names = new ArrayList<>();
    for (DeleteWatch.Watched file : files.placer.deletes.all()) {
      boolean covered =
          file.kind == Kind.SEQUENTIAL || (order.everything && file.kind == Kind.INDEX);
      if (covered && file.writer() == null && isCold(file.name, order.idleMillis)) {
        names.add(file.name);
      }
    }
    return names;
  }

  @Override
  public boolean isCold(File name, long idleMillis) {
    return NANOSECONDS.toMillis(System.nanoTime() - files.usedAt) >= idleMillis;
  }

  @Override
  public boolean knowsLastUse() {
    return files.hasShuffled;
  }

  @Override
  public void jvmIsBusy() {
    files.usedAt = System.nanoTime();
  }
}
