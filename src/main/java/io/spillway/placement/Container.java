package io.spillway.placement;

import java.util.ArrayList;
import java.util.List;

/** A live container. */
final class Container {
  final Account account;
  final Role role;
  final List<Session> sessions = new ArrayList<>(1);

  Container(Account account, Role role) {
    this.account = account;
    this.role = role;
  }

  boolean isRetry() {
    return role == Role.RETRIED_TASK || account.hasFailedHere;
  }
}
