package io.spillway.placement;

import io.spillway.protocol.Reason;
import io.spillway.protocol.WrittenBytes;

/** An application's figures on this node at one moment. */
public final class ApplicationStatus {
  public final String id;
  public final String user;
  public final long flashHeldBytes;

  /** The output that was written on flash, and then moved to hard disks. */
  public final long movedBytes;

  public final WrittenBytes written = new WrittenBytes();

  ApplicationStatus(Account account) {
    id = account.id;
    user = account.user;
    written.addAll(account.written);
    flashHeldBytes =
        written.of(Reason.ONLY_FLASH) > 0 ? account.heldBytes() : account.heldFlashBytes();
    movedBytes = account.moves().totalBytes();
  }
}
