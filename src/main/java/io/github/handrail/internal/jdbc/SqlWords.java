package io.github.handrail.internal.jdbc;

import java.util.Locale;

/** Steps through the words of SQL text, past comments and quoted text, without allocating. */
final class SqlWords {
  private final String sql;
  private final Dialect dialect;
  private int start;
  private int end;
  private boolean conditional;

  SqlWords(String sql, Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
  }

  /** Moves to the next word or quoted text, unless the statement ends first. */
  boolean next() {
    conditional = false;
    while (end < sql.length() && sql.charAt(end) != ';') {
      start = end;
      end = endOfComment();
      if (end == start) {
        end = endOfToken();
        if (end > start) {
          return true;
        }
        end++;
      }
    }
    start = end;
    return false;
  }

  /** Moves past the next semicolon, if there is one. */
  boolean nextStatement() {
    if (sql.indexOf(';', end) < 0) {
      return false;
    }
    while (next()) {
      // Only a semicolon outside quotes and comments counts.
    }
    return end++ < sql.length();
  }

  boolean is(String word) {
    return end - start == word.length() && sql.regionMatches(true, start, word, 0, end - start);
  }

  boolean isAny(String[] words) {
    for (String word : words) {
      if (is(word)) {
        return true;
      }
    }
    return false;
  }

  /** Tells whether it is up to the server's version if the current word is run or skipped. */
  boolean isConditional() {
    return conditional;
  }

  boolean isVariable() {
    return start > 0 && sql.charAt(start - 1) == '@';
  }

  /** Returns the current word in lower case, or quoted text as it stands. */
  String name() {
    String name = sql.substring(start, end);
    return isWordPart(name.charAt(0)) ? name.toLowerCase(Locale.ROOT) : name;
  }

  private int endOfComment() {
    boolean mariadb = dialect == Dialect.MARIADB;
    return switch (sql.charAt(start)) {
      // On MariaDB, 1--1 is a subtraction.
      case '-' -> at(start, "--") && !(mariadb && charAt(start + 2) > ' ') ? endOfLine() : start;
      case '#' -> mariadb ? endOfLine() : start;
      case '/' -> {
        if (at(start, "/*")) {
          yield endOfBlockComment();
        }
        yield dialect == Dialect.H2 && at(start, "//") ? endOfLine() : start;
      }
      default -> start;
    };
  }

  private int endOfLine() {
    boolean endsAtReturn = dialect == Dialect.POSTGRESQL || dialect == Dialect.H2;
    int i = start;
    while (i < sql.length() && charAt(i) != '\n' && !(endsAtReturn && charAt(i) == '\r')) {
      i++;
    }
    return i;
  }

  private int endOfBlockComment() {
    int i = start + 2;
    if (dialect == Dialect.MARIADB && (at(i, "!") || at(i, "M!"))) {
      // The server runs what is inside, so skip only the marker and its version number.
      conditional = true;
      i = sql.indexOf('!', i) + 1;
      while (Character.isDigit(charAt(i))) {
        i++;
      }
      return i;
    }
    boolean nests = dialect == Dialect.POSTGRESQL || dialect == Dialect.H2;
    for (int depth = 1; depth > 0 && i < sql.length(); ) {
      int change = at(i, "*/") ? -1 : nests && at(i, "/*") ? 1 : 0;
      depth += change;
      i += change == 0 ? 1 : 2;
    }
    return i;
  }

  private int endOfToken() {
    char first = sql.charAt(start);
    if (first == '\'' || first == '"' || first == '`') {
      return endOfQuote(start, first, dialect == Dialect.MARIADB && first != '`');
    } else if (first == '[' && dialect == Dialect.SQLITE) {
      return endOfQuote(start, ']', false);
    } else if (first == '$' && (dialect == Dialect.POSTGRESQL || dialect == Dialect.H2)) {
      return endOfDollarQuote();
    } else if (dialect == Dialect.POSTGRESQL && (at(start, "e'") || at(start, "E'"))) {
      return endOfEscapeString();
    }
    int i = start;
    while (isWordPart(charAt(i)) || charAt(i) == '$') {
      i++;
    }
    return i;
  }

  private int endOfQuote(int open, char quote, boolean backslashEscapes) {
    for (int i = open + 1; i < sql.length(); i++) {
      char c = sql.charAt(i);
      if ((c == '\\' && backslashEscapes) || (c == quote && charAt(i + 1) == quote)) {
        i++;
      } else if (c == quote) {
        return i + 1;
      }
    }
    return sql.length();
  }

  /** A string that follows after white space continues it, escapes included. */
  private int endOfEscapeString() {
    int i = start + 1;
    while (charAt(i) == '\'') {
      i = endOfQuote(i, '\'', true);
      while (Character.isWhitespace(charAt(i))) {
        i++;
      }
    }
    return i;
  }

  private int endOfDollarQuote() {
    int i = start + 1;
    while (isWordPart(charAt(i))) {
      i++;
    }
    if (charAt(i) != '$') {
      return i;
    }
    String tag = sql.substring(start, i + 1);
    int close = sql.indexOf(tag, i + 1);
    return close < 0 ? sql.length() : close + tag.length();
  }

  private static boolean isWordPart(char c) {
    return c == '_' || Character.isLetterOrDigit(c);
  }

  private boolean at(int index, String text) {
    return sql.startsWith(text, index);
  }

  private char charAt(int index) {
    return index < sql.length() ? sql.charAt(index) : '\0';
  }
}
