package io.github.handrail.internal.dialect;

/** Ways in which a database's comments, quotes and prefixes differ from standard SQL's. */
public enum Syntax {
  /** {@code #} starts a comment. */
  HASH_COMMENTS,
  /** {@code //} starts a comment. */
  SLASH_COMMENTS,
  /** {@code --} starts a comment only before white space, so {@code 1--1} is a subtraction. */
  SPACED_DASH_COMMENTS,
  /** A carriage return ends a line comment. */
  RETURN_ENDS_COMMENT,
  NESTED_COMMENTS,
  /** The server runs what is inside a comment that starts with {@code !}. */
  EXECUTABLE_COMMENTS,
  /** So it does if the comment starts with {@code M!}. */
  EXECUTABLE_M_COMMENTS,
  /** Backslashes escape inside {@code E'...'}. */
  ESCAPE_STRINGS,
  DOLLAR_QUOTES,
  BRACKET_QUOTES,
  /** A statement may follow another with no semicolon between them. */
  OPTIONAL_SEMICOLONS,
  /** {@code SET STATEMENT ... FOR} may stand before a statement. */
  SET_STATEMENT_PREFIX
}
