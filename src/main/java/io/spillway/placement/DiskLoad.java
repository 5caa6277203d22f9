package io.spillway.placement;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

/** How busy a volume's device has lately been. */
final class DiskLoad {
  /** The device's figures fade quickly, since they are to say what HDFS is doing now. */
  private static final double DEVICE_FADE_NANOS = SECONDS.toNanos(10);

  private double deviceBytes;
  private double busyMillis;

  /** Our writes fade more slowly, since they can wait in the page cache for half a minute. */
  private final Recent ownWritten = new Recent();

  void wrote(long bytes) {
    ownWritten.add((double) bytes);
  }

  void fadeOwnWrites(long elapsedNanos) {
    ownWritten.fade(elapsedNanos);
  }

  /** Records what the device has done, for all of its users, since the last probe. */
  void deviceDid(Traffic done, long elapsedNanos) {
    double fade = Math.exp(-elapsedNanos / DEVICE_FADE_NANOS);
    deviceBytes = deviceBytes * fade + (double) (done.readBytes + done.writtenBytes);
    busyMillis = busyMillis * fade + (double) done.busyMillis;
  }

  double ownWrittenBytes() {
    return ownWritten.amount();
  }

  /** The share of its time for which the device has been at work. */
  double busyShare() {
    return busyMillis * MILLISECONDS.toNanos(1) / DEVICE_FADE_NANOS;
  }

  double deviceBytes() {
    return deviceBytes;
  }

  double busyMillis() {
    return busyMillis;
  }

  /** The device's recent work, plus our writes that may not have reached it yet, in bytes. */
  double inBytes(double bytesPerBusyMilli) {
    return busyMillis * bytesPerBusyMilli + ownWrittenBytes();
  }
}
