package io.github.handrail.internal.tx;

import io.github.handrail.internal.dialect.Dialect;
import io.github.handrail.internal.dialect.Escapes;
import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.dialect.SqlWords;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Date;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A statement that waits to be sent.
 *
 * @param kind how it may be sent together with others
 * @param explain gives the error to throw in place of one from a round trip that held this
 *     statement
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Queued(
    String sql, @Nullable Object[] parameters, Kind kind, UnaryOperator<SQLException> explain) {
  private static final Object[] NONE = {};
  private static final String[] NOT_PLAIN = SqlWords.list("returning select join conflict");
  private static final String[] HARMLESS_BRACKETS =
      SqlWords.list("values where and or not in coalesce now");
  private static final Set<Class<?>> IMMUTABLE =
      Set.of(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigDecimal.class,
          BigInteger.class,
          UUID.class);

  enum Kind {
    /** It can share a text with others, and a JDBC batch with its like. */
    PLAIN_WRITE,
    /** It can share a text with others. */
    JOINABLE,
    /** The same, and no other statement has to wait for it. */
    DEFERRABLE
  }

  static Queued command(String sql, Kind kind) {
    return new Queued(sql, NONE, kind, UnaryOperator.identity());
  }

  /**
   * Returns a handler's statement as one that can wait, or null if it must run at once: because a
   * parameter could change meanwhile, or because its text might run into the next statement's.
   */
  @SuppressWarnings("JavaUtilDate") // JDBC's own date types extend it.
  static @Nullable Queued write(String sql, @Nullable Object[] parameters, Dialect dialect) {
    @Nullable Object[] copy = parameters.clone();
    for (int i = 0; i < copy.length; i++) {
      if (copy[i] instanceof byte[] bytes) {
        copy[i] = bytes.clone();
      } else if (copy[i] instanceof Date date) {
        copy[i] = date.clone();
      } else if (!isImmutable(copy[i])) {
        return null;
      }
    }
    String text = sql.strip();
    text = text.endsWith(";") ? text.substring(0, text.length() - 1) : text;
    if (text.indexOf('\\') >= 0) {
      return null; // Where its quotes end may depend on the session.
    }
    // It must be one statement, leave no quote or comment open, and use all of its own parameters.
    var words = new SqlWords(text + "\n;", dialect, Escapes.NONE);
    boolean plain = readPlain(words);
    if (words.position() != text.length() + 1 || words.placeholders() != copy.length) {
      return null;
    }
    return new Queued(
        text, copy, plain ? Kind.PLAIN_WRITE : Kind.JOINABLE, UnaryOperator.identity());
  }

  /**
   * Reads the whole statement, and tells whether it is safe in a JDBC batch. A driver may merge a
   * batch into one statement, in which a query, a function or a variable misses the earlier rows.
   */
  private static boolean readPlain(SqlWords words) {
    boolean plain = words.next() && words.isAny("insert", "update", "delete", "replace");
    boolean pastTable = !words.isAny("insert", "replace");
    while (words.next()) {
      boolean function = pastTable && words.opensBracket() && !words.isAny(HARMLESS_BRACKETS);
      plain &= !function && !words.isVariable() && !words.isAny(NOT_PLAIN);
      pastTable |= words.isAny("values", "value", "set");
    }
    return plain && pastTable;
  }

  private static boolean isImmutable(@Nullable Object value) {
    return value == null
        || IMMUTABLE.contains(value.getClass())
        || value.getClass().getPackageName().equals("java.time");
  }

  boolean batchesWith(Queued next) {
    return kind == Kind.PLAIN_WRITE && sql.equals(next.sql);
  }

  /** Returns roughly how much memory it holds. */
  long weight() {
    long weight = sql.length();
    for (Object value : parameters) {
      weight +=
          value instanceof String text ? text.length() : value instanceof byte[] b ? b.length : 0;
      weight += 64; // This also keeps the number of parameters far below any driver's limit.
    }
    return weight;
  }

  /** Binds its parameters after the first {@code offset}, and returns the new offset. */
  int bind(PreparedStatement statement, int offset) throws SQLException {
    for (Object value : parameters) {
      Sql.bind(statement, ++offset, value);
    }
    return offset;
  }
}
