package io.github.handrail.internal.jdbc;

import io.github.handrail.internal.dialect.SqlTrait;

/**
 * Notices when a handler has left something on the session, such as a lock or a setting, that it
 * was kept from taking back. Such a connection must not reach the pool's next borrower.
 */
final class SessionState {
  private int locks;
  private boolean changed;
  private boolean cleanUpRefused;

  /** A statement is sent. Even one that fails may have taken a lock. */
  void sent(SqlText text) {
    changed |= text.has(SqlTrait.CHANGES_SESSION);
    locks += text.has(SqlTrait.TAKES_SESSION_LOCK) ? 1 : 0;
  }

  void succeeded(SqlText text) {
    locks -= text.has(SqlTrait.RELEASES_SESSION_LOCK) ? 1 : 0;
  }

  void refused(SqlText text) {
    cleanUpRefused |=
        text.has(SqlTrait.RELEASES_SESSION_LOCK) || (changed && text.has(SqlTrait.CHANGES_SESSION));
  }

  /** A lock that outlasts a call which went well is taken to be held on purpose. */
  boolean isLeftBehind(boolean wentWell) {
    return cleanUpRefused || (locks > 0 && !wentWell);
  }
}
