package io.spillway.protocol;

import io.spillway.text.Format;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** What an application or a container has written, by the reason for where each file went. */
public final class WrittenBytes {
  private final Map<Reason, Long> bytes = new EnumMap<>(Reason.class);

  public void add(Reason reason, long more) {
    long sum = of(reason) + more;
    if (more > 0) {
      bytes.put(reason, sum < 0 ? Long.MAX_VALUE : sum);
    }
  }

  public void addAll(WrittenBytes other) {
    for (Reason reason : other.reasons()) {
      add(reason, other.of(reason));
    }
  }

  /** A view of the reasons that have bytes. */
  public Set<Reason> reasons() {
    return bytes.keySet();
  }

  public long of(Reason reason) {
    return bytes.getOrDefault(reason, 0L);
  }

  public long onFlash() {
    long sum = of(Reason.FLASH_HAS_ROOM) + of(Reason.ONLY_FLASH);
    return sum < 0 ? Long.MAX_VALUE : sum;
  }

  public long overflowed() {
    double sum = 0;
    for (Reason reason : reasons()) {
      sum += reason.isOverflow() ? (double) of(reason) : 0;
    }
    return (long) sum;
  }

  /** Ends a sentence that has named the writer. */
  public String describe() {
    if (of(Reason.OBSERVED) > 0) {
      return "wrote " + text(of(Reason.OBSERVED)) + " on hard disks; this node has no flash";
    }
    StringJoiner why = new StringJoiner(", ", text(overflowed()) + " to hard disks: ", "");
    why.setEmptyValue("nothing");
    List<Reason> largestFirst = new ArrayList<>();
    for (Reason reason : reasons()) {
      int place = 0;
      while (place < largestFirst.size() && of(largestFirst.get(place)) >= of(reason)) {
        place++;
      }
      largestFirst.add(place, reason);
    }
    for (Reason reason : largestFirst) {
      if (reason.isOverflow()) {
        why.add(Format.of(reason.name()) + " " + text(of(reason)));
      }
    }
    return "wrote "
        + text(onFlash())
        + " on flash and spilled "
        + why
        + clause("; Spillway did not place another ", Reason.NOT_PLACED, "")
        + clause("; another ", Reason.KEPT_ON_HDD, " is always kept on hard disks");
  }

  private String clause(String before, Reason reason, String after) {
    return of(reason) == 0 ? "" : before + text(of(reason)) + after;
  }

  private static String text(long amount) {
    return Format.bytes((double) amount);
  }
}
