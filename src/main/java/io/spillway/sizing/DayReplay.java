package io.spillway.sizing;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import io.spillway.fetch.Block;
import io.spillway.history.FileEvent;
import io.spillway.history.HistoryFile;
import io.spillway.placement.Journal;
import io.spillway.protocol.Kind;
import io.spillway.sizing.ModelledDrive.Placed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Plays the trace in one file of a history to a {@link ModelledDrive}. */
final class DayReplay {

  private final ModelledDrive drive;
  private final double scale;
  private final Map<Integer, Integer> applicationOfSample = new HashMap<>();
  private final Table<Integer, Integer, Placed> samples = HashBasedTable.create();
  private final Set<Placed> heldAtStart = new HashSet<>();
  private double writtenBytes;
  private double overflowedBytes;
  private double overflowedOutputBytes;

  private DayReplay(long driveBytes, double scale) {
    drive = new ModelledDrive(driveBytes);
    this.scale = scale;
  }

  /** Returns what would have overflowed a drive of this size. */
  static Overflow overflow(Path path, long driveBytes, double scale) {
    DayReplay replay = new DayReplay(driveBytes, scale);
    try {
      HistoryFile file = new HistoryFile(path);
      for (FileEvent event : file.events) {
        replay.drive.advanceTo((event.millis - file.startMillis) / 1000.0);
        replay.apply(event);
        replay.drive.moveOutput(replay::moved);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    return new Overflow(replay.overflowedBytes, replay.overflowedOutputBytes)
        .times(1 / Math.max(1, replay.writtenBytes));
  }

  private void apply(FileEvent event) {
    if (event.type == FileEvent.Type.WRITTEN || event.type == FileEvent.Type.HELD) {
      write(event);
    } else if (event.type == FileEvent.Type.ENDED) {
      drive.end(String.valueOf(event.id), samples.row(event.id).values());
      samples.row(event.id).clear();
    } else {
      // The sample is unknown if the record that announced it could not be written.
      Integer application = applicationOfSample.get(event.id);
      Placed sample = samples.get(application, event.id);
      if (sample != null && event.type == FileEvent.Type.PROMOTED) {
        drive.promote(sample);
        overflowedOutputBytes += sample.overflowedBytes();
      } else if (sample != null) {
        drive.delete(sample);
        samples.remove(application, event.id);
      }
    }
  }

  /** A moved file costs the hard disks as much as one that overflowed. */
  private void moved(Placed sample) {
    if (!heldAtStart.contains(sample)) {
      overflowedBytes += sample.overflowedBytes();
      overflowedOutputBytes += sample.overflowedBytes();
    }
  }

  private void write(FileEvent event) {
    String app = String.valueOf(event.application);
    long bytes = (long) (event.bytes * scale);
    Placed sample = drive.create(app, event.kind, bytes, bytes);
    sample.hasSmallSegments = event.bytes < event.segments * Block.MAX_COPIED_BYTES;
    drive.finish(sample);
    samples.put(event.application, event.id, sample);
    applicationOfSample.put(event.id, event.application);
    if (event.type == FileEvent.Type.WRITTEN) {
      writtenBytes += (double) bytes;
      overflowedBytes += sample.isOnFlash() ? 0 : (double) bytes;
      overflowedOutputBytes += event.kind == Kind.OUTPUT ? sample.overflowedBytes() : 0;
    } else {
      heldAtStart.add(sample);
    }
    // The policy learns the size of an application's segments from its indexes.
    long indexBytes = (long) (event.segments * scale * Journal.INDEX_BYTES_PER_SEGMENT);
    if (indexBytes > 0) {
      Placed index = drive.create(app, Kind.INDEX, indexBytes, indexBytes);
      drive.finish(index);
      drive.delete(index);
    }
  }
}
