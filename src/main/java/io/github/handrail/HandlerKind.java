package io.github.handrail;

/** What a handler may do to the database. Chosen through {@link HandlerOptions}. */
public enum HandlerKind {
  /** Runs in a read-write transaction and may have an {@code afterCommit}. */
  MUTATION,
  /** Runs in a transaction that is always rolled back. */
  QUERY,
  /** Runs in no transaction, so a failure does not mean that nothing was written. */
  NON_TRANSACTIONAL
}
