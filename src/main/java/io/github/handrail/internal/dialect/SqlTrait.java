package io.github.handrail.internal.dialect;

/** Something that a statement may do which outlasts or escapes its transaction. */
public enum SqlTrait {
  CALLS_PROCEDURE,
  /** It makes or undoes a setting, a temporary table or the like. */
  CHANGES_SESSION,
  TAKES_SESSION_LOCK,
  RELEASES_SESSION_LOCK
}
