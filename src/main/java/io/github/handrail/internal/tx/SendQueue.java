package io.github.handrail.internal.tx;

import io.github.handrail.internal.dialect.Pipelining;
import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.jdbc.Guard;
import io.github.handrail.internal.jdbc.Threads;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's statements whose answers nobody waits for: queued writes, the savepoints of
 * nested calls, and a key's answer. They are sent in order, in as few round trips as the driver
 * allows, before the next statement or together with the commit.
 */
public final class SendQueue {
  // PostgreSQL's driver waits for replies after about this many statements anyway.
  private static final int MOST_STATEMENTS = 250;
  private static final int MOST_WHERE_BATCHED = 1_000;
  // From this length on, sending in bulk saves more time than its own round trip takes.
  private static final int SHORTEST_BULK = 100;
  private static final long MOST_WEIGHT = 1 << 20;

  private final Guard guard;
  private final Pipelining pipelining;
  private final List<Queued> waiting = new ArrayList<>();
  private long weight;

  /** How many statements have left the queue so far. */
  private long passed;

  // The positions of the statements that the last failure may have kept from running.
  private long skippedFrom;
  private long skippedTo;

  SendQueue(Guard guard) throws SQLException {
    this.guard = guard;
    this.pipelining = guard.lease.pipelining();
  }

  boolean pipelines() {
    return pipelining != Pipelining.NONE;
  }

  /** Adds a statement, and returns its position among all that were ever queued. */
  long add(Queued statement) {
    waiting.add(statement);
    weight += statement.weight();
    return passed + waiting.size() - 1;
  }

  /** Adds a statement of Handrail's own, whose parameters never change. */
  public void add(String sql, UnaryOperator<SQLException> explain, @Nullable Object... parameters) {
    add(new Queued(sql, parameters, Queued.Kind.JOINABLE, explain));
  }

  boolean isFull() {
    int size = waiting.size();
    if (weight >= MOST_WEIGHT) {
      return true;
    } else if (pipelines() && pipelining != Pipelining.STATEMENTS_OR_BULK) {
      return size >= MOST_STATEMENTS;
    }
    // Cutting a batch in two would cost round trips.
    return size >= MOST_WHERE_BATCHED && !waiting.get(size - 2).batchesWith(waiting.get(size - 1));
  }

  /** Tells whether the statement at this position has not been sent. */
  boolean holds(long position) {
    return position >= passed;
  }

  boolean mayHaveSkipped(long position) {
    return position >= skippedFrom && position < skippedTo;
  }

  /** Tells whether a statement that others must wait for stands at or after this position. */
  boolean holdsWorkFrom(long position) {
    for (int i = waiting.size() - 1; i >= 0 && passed + i >= position; i--) {
      if (waiting.get(i).kind() != Queued.Kind.DEFERRABLE) {
        return true;
      }
    }
    return false;
  }

  /** Forgets the statements from this position on. */
  void dropFrom(long position) {
    while (!waiting.isEmpty() && passed + waiting.size() > position) {
      weight -= waiting.remove(waiting.size() - 1).weight();
    }
  }

  void flush() throws SQLException {
    flush(waiting.size());
  }

  /**
   * Sends all that waits.
   *
   * @param unreadFrom the index from which on no later statement can ask what these did
   */
  private void flush(int unreadFrom) throws SQLException {
    List<Queued> all = take();
    int from = 0;
    try {
      for (int to; from < all.size(); from = to) {
        int endOfText = endOfText(all, from, unreadFrom);
        boolean batch = endOfText == from;
        to = batch ? endOfBatch(all, from, unreadFrom) : endOfText;
        List<Queued> part = all.subList(from, to);
        try (PreparedStatement statement = batch ? batched(part) : joined(part, "")) {
          run(statement, part, batch && part.size() > 1);
        }
      }
    } catch (Throwable e) {
      skippedFrom = passed - all.size() + from;
      skippedTo = passed;
      guard.fail(e);
      throw e;
    }
  }

  /**
   * Returns what sends the waiting statements and commits in one round trip, or null if the commit
   * has to go alone. Whatever fails before the commit is sent fails here.
   */
  public Sql.@Nullable Action withCommit() throws SQLException {
    if (!holdsWorkFrom(0)) {
      return null;
    } else if (pipelining != Pipelining.WITH_COMMIT) {
      int unreadFrom = waiting.size();
      while (unreadFrom > 0 && waiting.get(unreadFrom - 1).kind() != Queued.Kind.JOINABLE) {
        unreadFrom--;
      }
      flush(unreadFrom);
      return null;
    }
    List<Queued> all = take();
    PreparedStatement statement = joined(all, "commit");
    return () -> {
      try {
        run(statement, all, false);
        guard.lease.committedBy(statement);
      } finally {
        Threads.cleanUp(statement::close, changesNoOutcome -> guard.lease.discardAtClose());
      }
    };
  }

  private List<Queued> take() {
    List<Queued> all = List.copyOf(waiting);
    passed += all.size();
    waiting.clear();
    weight = 0;
    return all;
  }

  /** Returns where the next JDBC batch begins. What comes before it can go as one text. */
  private int endOfText(List<Queued> all, int from, int unreadFrom) {
    if (pipelining != Pipelining.STATEMENTS_OR_BULK) {
      return pipelines() ? all.size() : from;
    }
    int to = from;
    while (to < all.size() && endOfBatch(all, to, unreadFrom) - to < SHORTEST_BULK) {
      to = endOfBatch(all, to, unreadFrom);
    }
    return to;
  }

  private static int endOfBatch(List<Queued> all, int from, int unreadFrom) {
    Queued first = all.get(from);
    int to = from + 1;
    while (to < all.size() && first.batchesWith(all.get(to))) {
      to++;
    }
    // After a merged batch, last_insert_id() is its first row's. So the last row goes alone.
    return from < unreadFrom && to - from > 1 ? to - 1 : to;
  }

  private PreparedStatement joined(List<Queued> part, String last) throws SQLException {
    // The line break ends a comment that a statement ends with.
    var text = new StringJoiner("\n; ");
    part.forEach(each -> text.add(each.sql()));
    if (!last.isEmpty()) {
      text.add(last);
    }
    return prepare(
        text.toString(),
        statement -> {
          int offset = 0;
          for (Queued each : part) {
            offset = each.bind(statement, offset);
          }
        });
  }

  private PreparedStatement batched(List<Queued> part) throws SQLException {
    return prepare(
        part.get(0).sql(),
        statement -> {
          for (Queued each : part) {
            each.bind(statement, 0);
            if (part.size() > 1) {
              statement.addBatch();
            }
          }
        });
  }

  private interface Binder {
    void bind(PreparedStatement statement) throws SQLException;
  }

  private PreparedStatement prepare(String sql, Binder binder) throws SQLException {
    PreparedStatement statement = null;
    guard.lease.enter(null);
    try {
      statement = guard.raw.prepareStatement(sql);
      binder.bind(statement);
      return statement;
    } catch (Throwable e) {
      if (statement != null) {
        Threads.cleanUp(statement::close, e::addSuppressed);
      }
      throw e;
    } finally {
      guard.lease.exit();
    }
  }

  private void run(PreparedStatement statement, List<Queued> part, boolean batch)
      throws SQLException {
    try {
      guard.lease.run(statement, batch ? statement::executeBatch : () -> readAll(statement));
    } catch (SQLException e) {
      throw part.get(part.size() - 1).explain().apply(e);
    }
  }

  /** Some drivers report a later statement's error only when its result is asked for. */
  private void readAll(PreparedStatement statement) throws SQLException {
    boolean rows = statement.execute();
    while (guard.dialect.reportsErrorsLate() && (rows || statement.getUpdateCount() != -1)) {
      if (rows) {
        statement.getResultSet().close();
      }
      rows = statement.getMoreResults();
    }
  }
}
