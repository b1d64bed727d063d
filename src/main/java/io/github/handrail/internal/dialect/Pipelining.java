package io.github.handrail.internal.dialect;

/** How many statements a connection can send in one round trip. */
public enum Pipelining {
  /** One, or a JDBC batch of one statement. */
  NONE,
  /** Several in one text. The server stops at the first error. */
  STATEMENTS,
  /** The same, but the driver sends a JDBC batch in bulk, which is faster for a long one. */
  STATEMENTS_OR_BULK,
  /**
   * Several in one text, and a commit may end the text, because a cancel leaves no doubt about it.
   */
  WITH_COMMIT
}
