package io.spillway.agent;

import io.spillway.protocol.Grant;
import io.spillway.protocol.Kind;
import io.spillway.protocol.Message;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Gets leases from the service, or picks a hard disk when it does not answer. */
final class Leases {
  final AppDirs dirs;
  final Client client;
  private final AtomicInteger lastId = new AtomicInteger();

  Leases(AppDirs dirs, Client client) {
    this.dirs = dirs;
    this.client = client;
  }

  /** Returns null when none of the candidates has room. */
  @Nullable Lease place(Kind kind, long hintBytes, long candidates, int home) {
    return ask(Message.Verb.PLACE, kind, hintBytes, candidates, home);
  }

  /** Places, on a hard disk, a file that a volume has failed. */
  @Nullable Lease placeAgain(Kind kind, long hintBytes, long candidates) {
    return ask(
        Message.Verb.PLACE_AGAIN, kind, hintBytes, candidates & ~dirs.flash, Message.NO_VOLUME);
  }

  /** A lease with nothing promised yet, for a file that its writer put on flash unasked. */
  Lease adopt(Kind kind, int volume) {
    return new Lease(this, lastId.incrementAndGet(), kind, volume, 0);
  }

  private @Nullable Lease ask(Message.Verb verb, Kind kind, long hint, long candidates, int home) {
    int id = lastId.incrementAndGet();
    long amount = Math.max(0, Math.min(hint, Message.MAX_AMOUNT));
    Grant grant = client.ask(new Message(verb, kind, home, id, 0, amount, candidates));
    if (grant == null) {
      grant = anyHdd(amount, candidates & ~dirs.flash);
    }
    boolean placed = (AppDirs.bit(grant.volume) & candidates) != 0;
    return placed ? new Lease(this, id, kind, grant.volume, grant.bytes) : null;
  }

  private Grant anyHdd(long bytes, long hdds) {
    int start = ThreadLocalRandom.current().nextInt(dirs.count());
    for (int step = 0; step < dirs.count(); step++) {
      int volume = (start + step) % dirs.count();
      if ((hdds & AppDirs.bit(volume)) != 0 && dirs.appDir(volume).getUsableSpace() > bytes) {
        return new Grant(volume, 0);
      }
    }
    return Grant.NONE;
  }
}
