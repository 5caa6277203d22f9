package io.spillway.agent;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.spillway.protocol.Grant;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves the application's cold output to hard disks when the service asks. The agent does it since
 * the copy must be its user's. A moved file never returns to flash.
 */
final class Mover {
  /** Between reports on whether the JVM is busy, which only a pause in copying can tell. */
  private static final long MAX_SPELL_NANOS = SECONDS.toNanos(5);

  private final AppDirs dirs;
  private final Client client;
  private final SparkOutputs sparkOutputs;
  private final HadoopOutputs hadoopOutputs;

  Mover(AppDirs dirs, Client client, SparkOutputs sparkOutputs, HadoopOutputs hadoopOutputs) {
    this.dirs = dirs;
    this.client = client;
    this.sparkOutputs = sparkOutputs;
    this.hadoopOutputs = hadoopOutputs;
  }

  void moveWhatIsCold(boolean busy) {
    sparkOutputs.deleteReplaced();
    if (busy) {
      sparkOutputs.touchCurrent();
    }
    Grant order = poll(busy);
    if (order == null || order.volume == Message.NO_VOLUME) {
      return;
    }
    int volume = order.volume;
    long end = System.nanoTime() + MAX_SPELL_NANOS;
    List<ColdFile> cold =
        sparkOutputs.isUsed()
            ? sparkOutputs.list(volume, order.bytes == Grant.EVERYTHING)
            : hadoopOutputs.list(volume);
    for (ColdFile file : cold) {
      if (!file.isReady(order.bytes)) {
        continue;
      }
      move(file, volume);
      order = poll(false);
      if (order == null || order.volume != volume || System.nanoTime() - end > 0) {
        return;
      }
    }
  }

  private @Nullable Grant poll(boolean busy) {
    Kind kind = sparkOutputs.isUsed() ? Kind.OUTPUT : Kind.OTHER;
    return client.ask(
        new Message(Message.Verb.POLL, kind, Message.NO_VOLUME, 0, 0, busy ? 1 : 0, 0));
  }

  private void move(ColdFile file, int volume) {
    File copy = null;
    try {
      Anchor anchor = file.anchor();
      File original = anchor.location();
      long bytes = original.length();
      Grant hdd = client.ask(message(Message.Verb.MOVE, Message.NO_VOLUME, bytes));
      if (hdd == null || hdd.volume == Message.NO_VOLUME) {
        return;
      }
      copy = anchor.newLocation(hdd.volume);
      Rescue.copy(original, copy, bytes, false).close();
      anchor.switchTo(copy);
      client.tell(message(Message.Verb.MOVED, volume, bytes));
    } catch (IOException e) {
      // Deleted meanwhile, or the hard disk failed. If the file is still there, it is still whole.
      if (copy != null) {
        copy.delete();
      }
    }
    sparkOutputs.deleteReplaced();
  }

  private Message message(Message.Verb verb, int volume, long bytes) {
    return new Message(verb, Kind.OUTPUT, volume, 0, 0, bytes, dirs.writableHdds());
  }
}
