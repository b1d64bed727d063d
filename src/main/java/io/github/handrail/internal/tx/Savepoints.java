package io.github.handrail.internal.tx;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.dialect.SqlSavepoint;
import io.github.handrail.internal.hooks.WaitingHooks;
import io.github.handrail.internal.jdbc.SqlText;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's savepoints: those of nested calls, and those that handlers set through JDBC or as
 * SQL. Each remembers how many hooks were waiting, so that a rollback drops the later ones.
 */
public final class Savepoints {
  private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");

  private final TransactionGuard guard;
  private final TransactionState state;
  private final WaitingHooks hooks;
  private final List<Point> stack = new ArrayList<>();
  private final Map<String, Point> setAsSql = new HashMap<>();
  private int lastId;

  Savepoints(TransactionGuard guard, TransactionState state, WaitingHooks hooks) {
    this.guard = guard;
    this.state = state;
    this.hooks = hooks;
  }

  /**
   * Sets the savepoint of a nested call, which hides the older ones from its handler. Where it can,
   * it waits for the call's first statement, so a call that runs none costs nothing.
   */
  public Point enter() throws SQLException {
    if (!guard.dialect.queuesSavepoints() || guard.isBypassed()) {
      return set(true, null);
    }
    guard.start();
    guard.checkProcedure();
    state.checkWhole();
    var point = new Point(true, null);
    point.queuedAt = guard.queue().add(Queued.command(point.sql(), Queued.Kind.JOINABLE));
    stack.add(point);
    return point;
  }

  /**
   * Hides the older savepoints from a nested call that has none of its own, until {@link #forget}.
   */
  public Point hideOlder() {
    var point = new Point(true, null);
    stack.add(point);
    return point;
  }

  Point set(@Nullable String name) throws SQLException {
    return set(false, name);
  }

  private Point set(boolean ofCall, @Nullable String name) throws SQLException {
    state.checkWhole();
    var point = new Point(ofCall, name);
    guard.flush();
    send(() -> point.saved = guard.dialect.setSavepoint(guard.raw, point.id));
    stack.add(point);
    return point;
  }

  /** Undoes the work since the savepoint, and with it any failure. The savepoint stays. */
  public void rollbackTo(Point point) throws SQLException {
    if (point.saved == null && guard.queue().holds(point.queuedAt)) {
      state.checkNotLost();
      guard.queue().dropFrom(point.queuedAt + 1);
    } else {
      guard.dropQueued();
      send(point.saved != null ? point.saved.rollback() : point::sendRollback);
    }
    rolledBackTo(point);
  }

  /**
   * Releases a savepoint. The writes queued since are sent first, so that it can undo their
   * failure.
   */
  public void release(Point point) throws SQLException {
    state.checkWhole();
    if (point.saved != null) {
      guard.flush();
      send(point.saved.release());
    } else {
      SendQueue queue = guard.queue();
      if (queue.holdsWorkFrom(point.queuedAt + 1)) {
        guard.flush();
      }
      if (queue.holds(point.queuedAt)) {
        queue.dropFrom(point.queuedAt);
      } else if (!reusesNames()) {
        queue.add(Queued.command("release " + point.sql(), Queued.Kind.DEFERRABLE));
      }
    }
    forget(point);
  }

  /** Undoes a nested call, and ends its savepoint. */
  public void undo(Point point) throws SQLException {
    if (point.saved != null || !guard.queue().mayHaveSkipped(point.queuedAt)) {
      rollbackTo(point);
    } else if (tryRollback(point)) {
      rolledBackTo(point);
    } else {
      // A write that the caller had queued failed first, so the failure is the caller's and stays.
      forget(point);
      return;
    }
    release(point);
  }

  private boolean tryRollback(Point point) throws SQLException {
    state.checkNotLost();
    if (reusesNames()) {
      return false; // An older savepoint would answer to the name. Here the queue knows for sure.
    }
    try {
      guard.lease.run(null, point::sendRollback);
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  /**
   * Where a release would take a round trip of its own, reusing the name does the same for free.
   */
  private boolean reusesNames() throws SQLException {
    return guard.dialect.replacesSavepoints() && !guard.queue().pipelines();
  }

  /** Drops a savepoint and the later ones from the record, without telling the database. */
  public void forget(Point point) {
    if (stands(point)) {
      stack.subList(point.index, stack.size()).clear();
    }
  }

  /** Returns a savepoint that the running handler set through JDBC and that still stands. */
  Point own(Savepoint savepoint) throws SQLException {
    return visible(savepoint instanceof Point point ? point : null);
  }

  /** Throws unless a savepoint command, given as SQL, may run. */
  void check(SqlText command) throws SQLException {
    if (command.effect() != SqlText.Effect.SAVEPOINT) {
      state.checkNotLost();
      Point point = setAsSql.get(bareName(command));
      visible(point != null && command.savepoint().equals(point.name) ? point : null);
    }
  }

  /** Follows a savepoint command that ran. */
  void record(SqlText command) {
    String name = bareName(command);
    switch (command.effect()) {
      case RELEASE -> forget(requireNonNull(setAsSql.remove(name)));
      case ROLLBACK_TO -> rolledBackTo(requireNonNull(setAsSql.get(name)));
      default -> {
        var point = new Point(false, command.savepoint());
        stack.add(point);
        setAsSql.put(name, point);
      }
    }
  }

  /**
   * Databases differ on which spellings are one name, and on whether a name's older use survives.
   * So a new savepoint replaces any whose name is even similar.
   */
  private static String bareName(SqlText command) {
    return PUNCTUATION.matcher(command.savepoint()).replaceAll("").toLowerCase(Locale.ROOT);
  }

  private void rolledBackTo(Point point) {
    stack.subList(point.index + 1, stack.size()).clear();
    hooks.dropAfter(point.hookCount);
    state.rolledBack(point.callIndex == point.index);
  }

  private boolean stands(Point point) {
    return point.index < stack.size() && stack.get(point.index).equals(point);
  }

  /** Returns the position of the running call's own savepoint, or -1 for the outermost call. */
  private int callIndex() {
    return stack.isEmpty() ? -1 : stack.get(stack.size() - 1).callIndex;
  }

  private Point visible(@Nullable Point point) throws SQLException {
    if (point == null || !stands(point) || point.index <= callIndex()) {
      throw guard.forbid(
          "A handler can release or roll back to only a savepoint that it set itself, in the same"
              + " way (JDBC or SQL) and spelling, that still stands and whose name was not reused.");
    }
    return point;
  }

  private void send(Sql.Action command) throws SQLException {
    guard.checkProcedure();
    state.checkNotLost();
    guard.send(command);
  }

  /** One savepoint. A name that a user gave it through JDBC never reaches the database. */
  public final class Point implements Savepoint {
    private final int id = ++lastId;
    private final int index = stack.size();
    private final int hookCount = hooks.size();
    private final int callIndex;
    private final @Nullable String name;

    /** Null if it went through the queue, or was never set. */
    private @Nullable SqlSavepoint saved;

    private long queuedAt;

    private Point(boolean ofCall, @Nullable String name) {
      this.callIndex = ofCall ? index : callIndex();
      this.name = name;
    }

    private String sql() throws SQLException {
      return "savepoint handrail_" + (reusesNames() ? index : id);
    }

    private void sendRollback() throws SQLException {
      Sql.execute(guard.raw, "rollback to " + sql());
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
