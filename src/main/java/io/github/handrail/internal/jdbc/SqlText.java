package io.github.handrail.internal.jdbc;

/**
 * What a piece of SQL would do to the transaction, judged by the leading keywords of each statement
 * in it. This catches accidents; it cannot see inside a procedure.
 *
 * @param savepoint the name in a savepoint command, else empty
 */
record SqlText(Effect effect, String savepoint) {
  /** In rising order of concern. */
  enum Effect {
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
  private static final SqlText WRITE = new SqlText(Effect.WRITE, "");
  private static final SqlText IMPLICIT_COMMIT = new SqlText(Effect.IMPLICIT_COMMIT, "");
  private static final SqlText UNTRACKABLE = new SqlText(Effect.UNTRACKABLE, "");
  private static final SqlText CONTROL = new SqlText(Effect.CONTROL, "");

  private static final String[] WRITES = words("update insert delete merge replace");
  private static final String[] DDL =
      words("create alter drop truncate rename grant revoke comment");
  private static final String[] BLOCKS = words("create begin declare");
  private static final String[] ENDS = words("commit abort start xa");
  private static final String[] TRANSACTION = words("transaction tran work commit");
  private static final String[] MODES =
      words("autocommit `autocommit` isolation tx_isolation transaction_isolation");
  private static final String[] MARIADB_COMMITS =
      words(
          "lock unlock analyze optimize repair check flush reset cache change stop install uninstall backup shutdown execute repeat");
  private static final String[] MARIADB_ACCOUNT_SETTINGS = words("password default");
  private static final String[] H2_COMMITS =
      words(
          "analyze runscript script checkpoint declare prepare deallocate refresh shutdown execute");
  // Every other SET commits on H2.
  private static final String[] H2_SAFE_SETTINGS =
      words(
          "lock_timeout query_timeout schema schema_search_path catalog time non_keywords lazy_query_execution");

  private static String[] words(String list) {
    return list.split(" ", -1);
  }

  static SqlText of(String sql, Dialect dialect) {
    var words = new SqlWords(sql, dialect);
    SqlText all = null;
    boolean inBlock = false;
    do {
      if (words.next()) {
        // The BEGIN and END of a trigger's or routine's body are not the transaction's.
        boolean delimiter = inBlock && (words.is("end") || words.is("begin"));
        boolean mayOpenBlock = words.isAny(BLOCKS);
        boolean conditional = words.isConditional();
        SqlText one = delimiter ? delimiter(dialect) : statement(words, dialect);
        if (conditional) {
          one = one.and(IMPLICIT_COMMIT); // There is no telling which word leads.
        }
        if (dialect.commitsOnDdl()) {
          inBlock |= mayOpenBlock;
        } else {
          // Here a body does not nest, and any further END is a commit.
          inBlock = !delimiter && (inBlock || (mayOpenBlock && skipTo("begin", words)));
        }
        all = all == null ? one : all.and(one);
      }
    } while (words.nextStatement());
    return all == null ? PLAIN : all;
  }

  /** On MariaDB and H2 a block can commit in ways that leading keywords do not show. */
  private static SqlText delimiter(Dialect dialect) {
    return dialect == Dialect.MARIADB || dialect == Dialect.H2 ? IMPLICIT_COMMIT : PLAIN;
  }

  /** Returns the effect of running this together with another statement. */
  SqlText and(SqlText other) {
    SqlText worse = effect.compareTo(other.effect) >= 0 ? this : other;
    return worse.savepoint.isEmpty() ? worse : UNTRACKABLE;
  }

  private static SqlText statement(SqlWords words, Dialect dialect) {
    if (words.isAny(WRITES)) {
      return WRITE;
    } else if (words.is("select")) {
      return PLAIN;
    } else if (words.isAny(DDL)) {
      return dialect.commitsOnDdl() && !isTemporary(words, dialect) ? IMPLICIT_COMMIT : WRITE;
    } else if (words.isAny(ENDS) || words.is("end")) {
      return CONTROL;
    } else if (words.is("begin")) {
      return beginsBlock(words, dialect) ? PLAIN : CONTROL;
    } else if (words.is("savepoint")) {
      return named(Effect.SAVEPOINT, words);
    } else if (words.is("release")) {
      return named(Effect.RELEASE, words);
    } else if (words.is("rollback")) {
      return skipTo("to", words) ? named(Effect.ROLLBACK_TO, words) : CONTROL;
    } else if (words.is("set")) {
      return setting(words, dialect);
    } else if ((dialect == Dialect.MARIADB && words.isAny(MARIADB_COMMITS))
        || (dialect == Dialect.H2 && words.isAny(H2_COMMITS))) {
      return IMPLICIT_COMMIT;
    }
    return words.is("prepare") && words.next() && words.isAny(TRANSACTION) ? CONTROL : PLAIN;
  }

  private static boolean isTemporary(SqlWords words, Dialect dialect) {
    return dialect == Dialect.MARIADB
        && words.next()
        && words.is("temporary")
        && words.next()
        && words.is("table");
  }

  private static boolean beginsBlock(SqlWords words, Dialect dialect) {
    if (!words.next()) {
      return false;
    }
    return dialect == Dialect.OTHER
        ? !words.isAny(TRANSACTION)
        : dialect == Dialect.MARIADB && words.is("not");
  }

  private static SqlText setting(SqlWords words, Dialect dialect) {
    boolean more = words.next();
    if (dialect == Dialect.MARIADB && words.is("statement")) {
      return skipTo("for", words) && words.next() ? statement(words, dialect) : PLAIN;
    }
    boolean commits =
        dialect == Dialect.H2
            ? !words.isVariable() && !words.isAny(H2_SAFE_SETTINGS)
            : dialect == Dialect.MARIADB
                && !words.isVariable()
                && words.isAny(MARIADB_ACCOUNT_SETTINGS);
    for (; more; more = words.next()) {
      if (words.isAny(MODES)) {
        return CONTROL;
      }
    }
    return commits ? IMPLICIT_COMMIT : PLAIN;
  }

  private static boolean skipTo(String word, SqlWords words) {
    while (words.next()) {
      if (words.is(word)) {
        return true;
      }
    }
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
