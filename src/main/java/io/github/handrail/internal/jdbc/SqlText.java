package io.github.handrail.internal.jdbc;

import io.github.handrail.internal.dialect.Dialect;
import io.github.handrail.internal.dialect.Escapes;
import io.github.handrail.internal.dialect.SqlTrait;
import io.github.handrail.internal.dialect.SqlWords;
import io.github.handrail.internal.dialect.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a piece of SQL would do to the transaction, judged by the leading keywords of each statement
 * in it. This catches accidents; it cannot see inside a procedure.
 *
 * @param savepoint the name in a savepoint command, else empty
 */
public record SqlText(Effect effect, String savepoint, Set<SqlTrait> traits) {
  /** In rising order of concern. */
  public enum Effect {
    NONE,
    WRITE,
    IMPLICIT_COMMIT,
    SAVEPOINT,
    RELEASE,
    ROLLBACK_TO,
    /** A savepoint command among other statements: there is no telling if it ran. */
    UNTRACKABLE,
    CONTROL
  }

  static final SqlText PLAIN = new SqlText(Effect.NONE, "");
  public static final SqlText WRITE = new SqlText(Effect.WRITE, "");
  private static final SqlText IMPLICIT_COMMIT = new SqlText(Effect.IMPLICIT_COMMIT, "");
  private static final SqlText UNTRACKABLE = new SqlText(Effect.UNTRACKABLE, "");
  private static final SqlText CONTROL = new SqlText(Effect.CONTROL, "");

  private static final String[] WRITES = SqlWords.list("update insert delete merge replace upsert");
  private static final String[] READS = SqlWords.list("select with values table");
  private static final String[] INNER_WRITES = SqlWords.list("update insert delete");
  private static final String[] RARE_WRITES = SqlWords.list("refresh import reassign");
  private static final String[] EXPLAINS = SqlWords.list("explain describe desc");
  private static final String[] DDL =
      SqlWords.list("create alter drop truncate rename grant revoke comment");
  private static final String[] BLOCKS = SqlWords.list("create begin declare");
  private static final String[] ENDS = SqlWords.list("commit abort start xa");

  private static final String[] MODES =
      SqlWords.list(
          "autocommit isolation tx_isolation transaction_isolation implicit_transactions");
  private static final String[] SCOPES = SqlWords.list("session local global persist current");

  private static final String[] CALLS = SqlWords.list("call exec execute");
  private static final String[] SESSION =
      SqlWords.list("set reset create drop lock unlock listen unlisten use pragma");

  private SqlText(Effect effect, String savepoint) {
    this(effect, savepoint, Set.of());
  }

  /** Reads the text. If that depends on how the session reads backslashes, it takes the worst. */
  static SqlText of(String sql, Dialect dialect) {
    if (sql.indexOf('\\') < 0) {
      return read(sql, dialect, Escapes.NONE);
    }
    return readings(sql, dialect).stream().reduce(SqlText::and).orElseThrow();
  }

  /** Reads the text. If that depends on how the session reads backslashes, it asks the server. */
  static SqlText of(String sql, Dialect dialect, Connection raw) throws SQLException {
    SqlText worst = of(sql, dialect);
    // A script that holds a SET may change the answer as it runs.
    boolean asks =
        sql.indexOf('\\') >= 0
            && !worst.has(SqlTrait.CHANGES_SESSION)
            && readings(sql, dialect).size() > 1;
    return asks ? read(sql, dialect, dialect.escapes(raw)) : worst;
  }

  private static List<SqlText> readings(String sql, Dialect dialect) {
    return dialect.possibleEscapes().stream()
        .map(escapes -> read(sql, dialect, escapes))
        .distinct()
        .toList();
  }

  private static SqlText read(String sql, Dialect dialect, Escapes escapes) {
    var words = new SqlWords(sql, dialect, escapes);
    SqlText all = null;
    boolean inBlock = false;
    do {
      if (words.next()) {
        // The BEGIN and END of a trigger's or routine's body are not the transaction's.
        boolean delimiter = inBlock && (words.is("end") || words.is("begin"));
        boolean mayOpenBlock = words.isAny(BLOCKS);
        boolean conditional = words.isConditional();
        SqlTrait trait = traitOf(words);
        SqlText ofDelimiter = dialect.commitsInBlocks() ? IMPLICIT_COMMIT : PLAIN;
        SqlText one = delimiter ? ofDelimiter : statement(words, dialect);
        if (conditional) {
          one = one.and(IMPLICIT_COMMIT); // There is no telling which word leads.
        }
        if (dialect.commitsOnDdl()) {
          inBlock |= mayOpenBlock;
        } else {
          // Here a body does not nest, and any further END is a commit.
          inBlock = !delimiter && (inBlock || (mayOpenBlock && words.skipTo("begin")));
        }
        all = (all == null ? one : all.and(one)).with(trait);
      }
    } while (words.nextStatement());
    if (dialect.has(Syntax.OPTIONAL_SEMICOLONS)
        && endsMidway(new SqlWords(sql, dialect, escapes))) {
      return CONTROL;
    }
    return all == null ? PLAIN : all.with(dialect.sessionFunctionIn(sql));
  }

  /** Finds a COMMIT or ROLLBACK that no semicolon announces. ON COMMIT belongs to a table. */
  private static boolean endsMidway(SqlWords words) {
    do {
      boolean mayEnd = false;
      while (words.next()) {
        if (mayEnd
            && words.markBefore() != '.'
            && !words.isVariable()
            && words.isAny("commit", "rollback")) {
          return true;
        }
        mayEnd = !words.is("on");
      }
    } while (words.nextStatement());
    return false;
  }

  private static @Nullable SqlTrait traitOf(SqlWords words) {
    if (words.isAny(CALLS)) {
      return SqlTrait.CALLS_PROCEDURE;
    }
    return words.isAny(SESSION) ? SqlTrait.CHANGES_SESSION : null;
  }

  private SqlText with(@Nullable SqlTrait trait) {
    if (trait == null) {
      return this;
    }
    Set<SqlTrait> more = EnumSet.of(trait);
    more.addAll(traits);
    return new SqlText(effect, savepoint, more);
  }

  public boolean has(SqlTrait trait) {
    return traits.contains(trait);
  }

  public boolean mayWrite() {
    return effect != Effect.NONE || has(SqlTrait.CALLS_PROCEDURE);
  }

  public boolean isSavepointCommand() {
    return !savepoint.isEmpty();
  }

  /** Returns the effect of running this together with another statement. */
  public SqlText and(SqlText other) {
    boolean thisIsWorse = effect.compareTo(other.effect) >= 0;
    SqlText worse = thisIsWorse ? this : other;
    SqlText both = worse.savepoint.isEmpty() ? worse : UNTRACKABLE;
    for (SqlTrait trait : (thisIsWorse ? other : this).traits) {
      both = both.with(trait);
    }
    return both;
  }

  private static SqlText statement(SqlWords words, Dialect dialect) {
    if (words.isAny(WRITES)) {
      return WRITE;
    } else if (words.isAny(READS)) {
      return holdsWrite(words) ? WRITE : PLAIN;
    } else if (words.isAny(DDL)) {
      return dialect.commitsOnDdl() && !dialect.isTransactionalDdl(words) ? IMPLICIT_COMMIT : WRITE;
    } else if (words.isAny(ENDS) || words.is("end")) {
      return CONTROL;
    } else if (words.is("begin")) {
      return words.next() && dialect.beginsBlock(words) ? PLAIN : CONTROL;
    } else if (words.is("savepoint")) {
      return named(Effect.SAVEPOINT, words);
    } else if (words.is("release")) {
      return named(Effect.RELEASE, words);
    } else if (words.is("rollback")) {
      return words.skipTo("to") ? named(Effect.ROLLBACK_TO, words) : CONTROL;
    } else if (words.is("set")) {
      return setting(words, dialect);
    } else if (words.isAny(EXPLAINS)) {
      return explained(words, dialect);
    } else if (words.is("copy")) {
      return copied(words, dialect);
    } else if (words.is("load")) {
      boolean mayCommit = dialect.commitsImplicitly(words);
      boolean loadsRows = words.next() && words.isAny("data", "xml");
      return loadsRows ? WRITE : mayCommit ? IMPLICIT_COMMIT : PLAIN;
    } else if (dialect.commitsImplicitly(words)) {
      return IMPLICIT_COMMIT;
    } else if (words.isAny(RARE_WRITES)) {
      return WRITE;
    }
    boolean twoPhase =
        words.is("prepare") && words.next() && words.isAny("transaction", "tran", "work", "commit");
    return twoPhase ? CONTROL : PLAIN;
  }

  /** Finds a write in or after a WITH, or an INTO that fills more than a variable. */
  private static boolean holdsWrite(SqlWords words) {
    boolean afterInto = false;
    boolean afterVerb = false;
    while (words.next()) {
      char mark = words.markBefore();
      // Punctuation after the verb would make it a function or a column.
      if (mark == ' ' && (afterVerb || (afterInto && !words.isVariable()))) {
        return true;
      }
      afterInto = words.is("into") && mark != '.';
      // An inner statement starts next to a bracket, unlike the UPDATE of FOR UPDATE.
      afterVerb = (mark == '(' || mark == ')') && words.isAny(INNER_WRITES);
    }
    return false;
  }

  /** With ANALYZE, the statement that is explained also runs. */
  private static SqlText explained(SqlWords words, Dialect dialect) {
    boolean runs = false;
    boolean afterAnalyze = false;
    while (words.next()) {
      if (words.isAny(WRITES) || words.isAny(READS) || words.isAny(DDL)) {
        return runs ? statement(words, dialect) : PLAIN;
      }
      boolean switchedOff = afterAnalyze && words.isAny("false", "off", "0");
      afterAnalyze = words.isAny("analyze", "analyse");
      runs = afterAnalyze || (runs && !switchedOff);
    }
    return PLAIN;
  }

  /** COPY fills a table FROM somewhere, or sends a table or a statement's rows TO somewhere. */
  private static SqlText copied(SqlWords words, Dialect dialect) {
    if (words.next() && words.markBefore() == '(') {
      return statement(words, dialect);
    }
    while (words.next() && !words.is("to")) {
      if (words.is("from")) {
        return WRITE;
      }
    }
    return PLAIN;
  }

  private static SqlText setting(SqlWords words, Dialect dialect) {
    boolean more = words.next();
    if (dialect.has(Syntax.SET_STATEMENT_PREFIX) && words.is("statement")) {
      return words.skipTo("for") && words.next() ? statement(words, dialect) : PLAIN;
    }
    boolean commits = dialect.commitsOnSetting(words);
    if (more && setsMode(words)) {
      return CONTROL;
    }
    return commits ? IMPLICIT_COMMIT : PLAIN;
  }

  /** Looks at what is being set. A value, a variable or {@code app.isolation} is no mode. */
  private static boolean setsMode(SqlWords words) {
    boolean isTarget = true;
    boolean afterIsolation = false;
    do {
      isTarget = (isTarget || words.markBefore() == ',') && !words.isUserVariable();
      boolean namesMode = isTarget && !words.isQualifier() && words.isAnyName(MODES);
      if (namesMode || (afterIsolation && words.is("level"))) {
        return true;
      }
      afterIsolation = words.is("isolation") && !words.isQualifier();
      isTarget &= words.isAny(SCOPES);
    } while (words.next());
    return false;
  }

  /** The name is the command's last word. */
  private static SqlText named(Effect effect, SqlWords words) {
    String name = "";
    while (words.next()) {
      name = words.name();
    }
    return name.isEmpty() ? UNTRACKABLE : new SqlText(effect, name);
  }
}
