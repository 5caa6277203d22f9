package io.spillway.placement;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;

import io.spillway.placement.Division.Party;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Divides flash among users and then among their applications, and says what each must leave. */
final class FairShares {
  /** A division visits every application, and agents say only once a second that they are busy. */
  static final long DIVIDE_EVERY_NANOS = SECONDS.toNanos(1);

  private final Accounts accounts;
  private final Volumes volumes;
  private UserLimits limits = UserLimits.NONE;
  private long ceilingBytes;
  private long dividedAt;

  /** What the applications are owed: the part of their shares that they want and lack. */
  private long owedBytes;

  /** The part of that which is for short-lived files and windows. */
  private long urgentBytes;

  FairShares(Accounts accounts, Volumes volumes, long now) {
    this.accounts = accounts;
    this.volumes = volumes;
    dividedAt = now - DIVIDE_EVERY_NANOS;
  }

  void setLimits(UserLimits limits) {
    this.limits = limits;
  }

  /** The ceilings of the usable drives. */
  long ceilingBytes() {
    return ceilingBytes;
  }

  /** Takes up the drives' latest ceilings. Returns whether it was time to divide them again. */
  boolean refresh(long now) {
    long before = ceilingBytes;
    ceilingBytes = volumes.usableFlashCeilingBytes(now);
    if (now - dividedAt < DIVIDE_EVERY_NANOS && (before > 0) == (ceilingBytes > 0)) {
      return false;
    }
    for (Account account : accounts.all()) {
      account.pace().pass(now - dividedAt, account.isActive(now));
    }
    dividedAt = now;
    divide(now);
    return true;
  }

  /** How much more flash the application's user may take. It is negative if a cap was lowered. */
  long bytesUnderCap(Account account) {
    long cap = limits.capOf(account.user, ceilingBytes);
    return cap == Long.MAX_VALUE
        ? cap
        : cap - accounts.of(account.user).stream().mapToLong(Account::flashBytes).sum();
  }

  /** What the others are owed. */
  long owedToOthers(Account account) {
    return owedBytes - account.share().owedBytes;
  }

  /** What the others are owed for short-lived files and windows. */
  long urgentForOthers(Account account) {
    return urgentBytes - account.share().urgentBytes;
  }

  /** Room for the first files of applications that have yet to start, once there have been some. */
  long forNewcomers(Account account) {
    return account.share().hasHadCompany ? ceilingBytes / Volume.SPARE_DIVISOR : 0;
  }

  void divide(long now) {
    boolean shared = accounts.all().stream().filter(each -> each.isActive(now)).count() > 1;

    boolean spare = false;
    double bytes = (double) volumes.usableFlashRoomBytes(now);
    Map<Account, Party> applications = new HashMap<>();
    for (Account account : accounts.all()) {
      Share share = account.share();

      share.hasHadCompany |= shared && account.isActive(now);
      spare |= share.hasHadCompany && account.isActive(now);
      double held = (double) Math.min(ceilingBytes, account.flashBytes());
      double asked = Math.min((double) ceilingBytes, held + account.wantedBytes(now));
      applications.put(
          account, new Party(account.canMove(now) ? 0 : held, asked, 1, (double) ceilingBytes));
      bytes += held;
    }
    bytes = Math.min(bytes, (double) ceilingBytes);
    bytes -= spare ? (double) ceilingBytes / Volume.SPARE_DIVISOR : 0;

    Map<Party, List<Party>> users = new HashMap<>();
    accounts.forEachUser((user, own) -> {
      List<Party> parties = own.stream().map(applications::get).collect(toList());
      users.put(partyOf(user, parties), parties);
    });
    Division.divide(bytes, new ArrayList<>(users.keySet()));
    users.forEach((user, parties) -> Division.divide(user.shareBytes, parties));

    owedBytes = 0;
    urgentBytes = 0;
    applications.forEach((account, party) -> {
      Share share = account.share();
      share.bytes = (long) party.shareBytes;
      share.owedBytes =
          Math.max(0, Math.min(share.bytes, (long) party.askedBytes) - account.flashBytes());
      share.urgentBytes =
          Math.min(share.owedBytes, account.lackingBytes(now, /* forMoves= */ false));
      owedBytes += share.owedBytes;
      urgentBytes += share.urgentBytes;
    });
  }

  private Party partyOf(String user, List<Party> applications) {
    return new Party(
        applications.stream().mapToDouble(each -> each.fixedBytes).sum(),
        applications.stream().mapToDouble(each -> each.askedBytes).sum(),
        limits.weightOf(user),
        (double) limits.capOf(user, ceilingBytes));
  }
}
