package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;

/** How busy a volume's device has lately been. */
final class DiskLoad {
  /** The device's figures fade quickly, since they are to say what HDFS is doing now. */
  private static final double DEVICE_FADE_NANOS = SECONDS.toNanos(10);

  /** Our writes fade slowly, since they can wait in the page cache for half a minute. */
  private static final double OWN_WRITES_FADE_NANOS = SECONDS.toNanos(60);

  private double deviceBytes;
  private double busyMillis;
  private double ownWrittenBytes;

  void wrote(long bytes) {
    ownWrittenBytes += (double) bytes;
  }

  void fadeOwnWrites(long elapsedNanos) {
    ownWrittenBytes *= Math.exp(-elapsedNanos / OWN_WRITES_FADE_NANOS);
  }

  /** Records what the device has done, for all of its users, since the last probe. */
  void deviceDid(Traffic done, long elapsedNanos) {
    double fade = Math.exp(-elapsedNanos / DEVICE_FADE_NANOS);
    deviceBytes = deviceBytes * fade + (double) (done.readBytes + done.writtenBytes);
    busyMillis = busyMillis * fade + (double) done.busyMillis;
  }

  double deviceBytes() {
    return deviceBytes;
  }

  double busyMillis() {
    return busyMillis;
  }

  /** The device's recent work, plus our writes that may not have reached it yet, in bytes. */
  double inBytes(double bytesPerBusyMilli) {
    return busyMillis * bytesPerBusyMilli + ownWrittenBytes;
  }
}
