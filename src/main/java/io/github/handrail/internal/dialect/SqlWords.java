package io.github.handrail.internal.dialect;

import java.util.Arrays;
import java.util.Locale;

/** Steps through the words of SQL text, past comments and quoted text, without allocating. */
public final class SqlWords {
  private final String sql;
  private final Dialect dialect;
  private final Escapes escapes;
  private int start;
  private int end;
  private boolean conditional;
  private char mark;
  private int placeholders;

  public SqlWords(String sql, Dialect dialect, Escapes escapes) {
    this.sql = sql;
    this.escapes = escapes;
    this.dialect = dialect;
  }

  /** Splits a list of keywords at its spaces. */
  public static String[] list(String keywords) {
    return keywords.split(" ", -1);
  }

  /** Moves to the next word, and tells whether it is this one. */
  public boolean nextIs(String word) {
    return next() && is(word);
  }

  /** Moves on to this word, if the statement has it. */
  public boolean skipTo(String word) {
    while (next()) {
      if (is(word)) {
        return true;
      }
    }
    return false;
  }

  /** Moves to the next word or quoted text, unless the statement ends first. */
  public boolean next() {
    conditional = false;
    mark = ' ';
    while (end < sql.length() && sql.charAt(end) != ';') {
      start = end;
      end = endOfComment();
      if (end == start) {
        end = endOfToken();
        if (end > start) {
          return true;
        }
        char skipped = sql.charAt(end++);
        placeholders += skipped == '?' ? 1 : 0;
        mark = skipped > ' ' && skipped != '@' ? skipped : mark;
      }
    }
    start = end;
    return false;
  }

  /** Returns the index just after the current word, or that of the semicolon which was reached. */
  public int position() {
    return end;
  }

  /** Returns how many {@code ?} it has passed. */
  public int placeholders() {
    return placeholders;
  }

  /** Moves past the next semicolon, if there is one. */
  public boolean nextStatement() {
    if (sql.indexOf(';', end) < 0) {
      return false;
    }
    while (next()) {
      // Only a semicolon outside quotes and comments counts.
    }
    return end++ < sql.length();
  }

  public boolean is(String word) {
    return end - start == word.length() && sql.regionMatches(true, start, word, 0, end - start);
  }

  public boolean isAny(String... words) {
    for (String word : words) {
      if (is(word)) {
        return true;
      }
    }
    return false;
  }

  /** Like {@link #isAny}, but the word may be in the quotes of a name. */
  public boolean isAnyName(String... names) {
    String bare = sql.substring(start, end).replace("`", "").replace("\"", "");
    return Arrays.stream(names).anyMatch(bare::equalsIgnoreCase);
  }

  /** Tells whether it is up to the server's version if the current word is run or skipped. */
  public boolean isConditional() {
    return conditional;
  }

  public boolean isVariable() {
    return start > 0 && sql.charAt(start - 1) == '@';
  }

  /** Tells whether the word has one {@code @} before it; a setting has two. */
  public boolean isUserVariable() {
    return isVariable() && !at(start - 2, "@");
  }

  /** Returns the last punctuation between the previous word and this one, or else a space. */
  public char markBefore() {
    return mark;
  }

  /** Tells whether a dot follows, which makes this word the first part of a longer name. */
  public boolean isQualifier() {
    return charAt(end) == '.';
  }

  /** Tells whether an opening bracket follows, as it does after the name of a function. */
  public boolean opensBracket() {
    int i = end;
    while (Character.isWhitespace(charAt(i))) {
      i++;
    }
    return charAt(i) == '(';
  }

  /** Returns the current word in lower case, or quoted text as it stands. */
  public String name() {
    String name = sql.substring(start, end);
    return isWordPart(name.charAt(0)) ? name.toLowerCase(Locale.ROOT) : name;
  }

  private int endOfComment() {
    return switch (sql.charAt(start)) {
      case '-' -> {
        boolean subtracts = dialect.has(Syntax.SPACED_DASH_COMMENTS) && charAt(start + 2) > ' ';
        yield at(start, "--") && !subtracts ? endOfLine() : start;
      }
      case '#' -> dialect.has(Syntax.HASH_COMMENTS) ? endOfLine() : start;
      case '/' -> {
        if (at(start, "/*")) {
          yield endOfBlockComment();
        }
        yield dialect.has(Syntax.SLASH_COMMENTS) && at(start, "//") ? endOfLine() : start;
      }
      default -> start;
    };
  }

  private int endOfLine() {
    boolean endsAtReturn = dialect.has(Syntax.RETURN_ENDS_COMMENT);
    int i = start;
    while (i < sql.length() && charAt(i) != '\n' && !(endsAtReturn && charAt(i) == '\r')) {
      i++;
    }
    return i;
  }

  private int endOfBlockComment() {
    int i = start + 2;
    if ((at(i, "!") && dialect.has(Syntax.EXECUTABLE_COMMENTS))
        || (at(i, "M!") && dialect.has(Syntax.EXECUTABLE_M_COMMENTS))) {
      // The server runs what is inside, so skip only the marker and its version number.
      conditional = true;
      i = sql.indexOf('!', i) + 1;
      while (Character.isDigit(charAt(i))) {
        i++;
      }
      return i;
    }
    boolean nests = dialect.has(Syntax.NESTED_COMMENTS);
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
      return endOfQuote(start, first, escapes.applyIn(first));
    } else if (first == '[' && dialect.has(Syntax.BRACKET_QUOTES)) {
      return endOfQuote(start, ']', false);
    } else if (first == '$' && dialect.has(Syntax.DOLLAR_QUOTES)) {
      return endOfDollarQuote();
    } else if ((at(start, "e'") || at(start, "E'")) && dialect.has(Syntax.ESCAPE_STRINGS)) {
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
