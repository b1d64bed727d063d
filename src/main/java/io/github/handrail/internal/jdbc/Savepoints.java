package io.github.handrail.internal.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's savepoints: those of nested calls, and those that handlers set through JDBC or as
 * SQL. Each remembers which hooks were waiting, so that hooks share the fate of their work.
 */
public final class Savepoints {
  private final Guard guard;
  private final List<Point> stack = new ArrayList<>();
  private int lastId;

  Savepoints(Guard guard) {
    this.guard = guard;
  }

  /** Sets the savepoint of a nested call, which hides the older ones from its handler. */
  public Point enter() throws SQLException {
    return set(Origin.NESTED_CALL, null);
  }

  Point set(Origin origin, @Nullable String name) throws SQLException {
    guard.checkWhole();
    var point = new Point(origin, name, ++lastId, guard.supervisor().mark());
    send(
        () -> {
          // SQLite's driver would switch auto-commit off and take the transaction over.
          if (guard.dialect == Dialect.SQLITE) {
            Sql.execute(guard.raw, "savepoint handrail_" + point.id);
          } else {
            point.driver = guard.raw.setSavepoint();
          }
        });
    stack.add(point);
    return point;
  }

  /** Undoes the work since the savepoint, and with it any failure. The savepoint stays. */
  public void rollbackTo(Point point) throws SQLException {
    checkRecoverable();
    send(
        () -> {
          if (point.driver == null) {
            Sql.execute(guard.raw, "rollback to savepoint handrail_" + point.id);
          } else {
            guard.raw.rollback(point.driver);
          }
        });
    rolledBackTo(point);
  }

  public void release(Point point) throws SQLException {
    guard.checkWhole();
    send(
        () -> {
          if (point.driver == null) {
            Sql.execute(guard.raw, "release savepoint handrail_" + point.id);
          } else if (guard.dialect != Dialect.OTHER) { // Not every database can release one.
            guard.raw.releaseSavepoint(point.driver);
          }
        });
    forget(point);
  }

  /** Drops a savepoint and the later ones from the record, without telling the database. */
  public void forget(Point point) {
    int index = stack.lastIndexOf(point);
    if (index >= 0) {
      stack.subList(index, stack.size()).clear();
    }
  }

  /** Returns a savepoint that the running handler set through JDBC and that still stands. */
  Point own(Savepoint savepoint) throws SQLException {
    return require(find(point -> point.equals(savepoint)));
  }

  /** Throws unless a savepoint command, given as SQL, may run. */
  void check(SqlText command) throws SQLException {
    if (command.effect() != SqlText.Effect.SAVEPOINT) {
      checkRecoverable();
      require(find(command));
    }
  }

  /** Follows a savepoint command that ran. */
  void record(SqlText command) {
    switch (command.effect()) {
      case RELEASE -> forget(requireNonNull(find(command)));
      case ROLLBACK_TO -> rolledBackTo(requireNonNull(find(command)));
      default -> {
        // Databases differ on which spellings are one name, and on whether its older use survives.
        String name = bare(command.savepoint());
        stack.removeIf(
            old -> old.origin == Origin.SQL && name.equals(bare(requireNonNull(old.name))));
        stack.add(new Point(Origin.SQL, command.savepoint(), ++lastId, guard.supervisor().mark()));
      }
    }
  }

  private static String bare(String name) {
    return name.replaceAll("[^\\p{L}\\p{N}]", "").toLowerCase(Locale.ROOT);
  }

  private void rolledBackTo(Point point) {
    stack.subList(stack.lastIndexOf(point) + 1, stack.size()).clear();
    guard.supervisor().undoTo(point.mark);
    // A handler cannot talk its way out of a misuse; the end of its call clears that.
    boolean misuse = guard.failure() instanceof GuardException e && e.isMisuse();
    if (point.origin == Origin.NESTED_CALL || !misuse) {
      guard.forgetFailure();
    }
  }

  private void checkRecoverable() throws SQLException {
    Throwable fatal = guard.fatal();
    if (fatal != null) {
      throw GuardException.doomed(fatal);
    }
  }

  private @Nullable Point find(SqlText command) {
    return find(point -> point.origin == Origin.SQL && command.savepoint().equals(point.name));
  }

  private @Nullable Point find(Predicate<Point> wanted) {
    for (int i = stack.size() - 1; i >= 0 && stack.get(i).origin != Origin.NESTED_CALL; i--) {
      if (wanted.test(stack.get(i))) {
        return stack.get(i);
      }
    }
    return null;
  }

  private Point require(@Nullable Point point) throws SQLException {
    if (point == null) {
      throw guard.forbid(
          "A handler can release or roll back to only a savepoint that it set itself, in the same"
              + " way (JDBC or SQL) and spelling, that still stands and whose name was not reused.");
    }
    return point;
  }

  private void send(Sql.Action command) throws SQLException {
    try {
      command.run();
    } catch (Throwable e) {
      guard.fail(e);
      throw e;
    }
  }

  enum Origin {
    NESTED_CALL,
    JDBC,
    SQL
  }

  /** One savepoint. A name that a user gave it through JDBC never reaches the database. */
  public static final class Point implements Savepoint {
    private final Origin origin;
    private final @Nullable String name;
    private final int id;
    private final int mark;
    private @Nullable Savepoint driver;

    private Point(Origin origin, @Nullable String name, int id, int mark) {
      this.origin = origin;
      this.name = name;
      this.id = id;
      this.mark = mark;
    }

    @Override
    public int getSavepointId() {
      return id;
    }

    @Override
    public String getSavepointName() throws SQLException {
      if (name == null) {
        throw new SQLException("This savepoint has no name");
      }
      return name;
    }
  }
}
