package io.github.handrail.spring;

import io.github.handrail.Transactions;
import java.sql.Connection;
import java.util.Optional;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.ClassUtils;

/** The persistence context of a transaction, which no savepoint rewinds. */
interface Entities {
  /** Returns that of the manager's transaction on this thread. */
  static Entities of(PlatformTransactionManager manager, Runnable flush) {
    if (SpringHandle.isPlainJdbc(manager)) {
      return query -> new Assumed(true, () -> true);
    }
    Entities known = Assumed.HAS_HIBERNATE ? HibernateEntities.find(manager) : null;
    // A query's delayed writes must land before the rollback, or its caller would send them.
    Transactions.Checkpoint afterQuery =
        () -> {
          flush.run();
          return true;
        };
    return known != null
        ? known
        : query -> new Assumed(false, query ? afterQuery : Transactions.Checkpoint.CANNOT_UNDO);
  }

  /** Returns the connection of a manager's transaction object, if it is Hibernate's and has one. */
  static Optional<Connection> connectionOf(Object transaction) {
    return Assumed.HAS_HIBERNATE ? HibernateConnection.of(transaction) : Optional.empty();
  }

  /** Remembers the state of now. */
  Snapshot snapshot(boolean query);

  /** Has its statements use another connection from now on. Returns false if it cannot. */
  default boolean replaceConnection(Connection expected, Connection next) {
    return false;
  }

  /** Tells whether the thread is inside a flush, as an entity listener is. */
  default boolean isFlushing() {
    return false;
  }

  /** Keeps reads from causing a flush, until what it returns is run. */
  default Runnable holdBackWrites() {
    return () -> {};
  }

  default boolean hasFinished() {
    return false;
  }

  /** Runs an action right after the database's commit, before any listener can throw. */
  default void onCommit(Runnable action) {}

  /** The persistence context as a call found it. */
  interface Snapshot extends Transactions.Checkpoint {
    /** Tells whether it is known that the call has at most loaded entities. */
    @Override
    boolean isUnchanged();
  }

  /** Stands in where there is no persistence context, or one that cannot be looked into. */
  record Assumed(boolean isUnchanged, Transactions.Checkpoint start) implements Snapshot {
    private static final boolean HAS_HIBERNATE =
        isPresent("org.hibernate.Session")
            && isPresent("org.springframework.orm.jpa.EntityManagerHolder");

    private static boolean isPresent(String name) {
      return ClassUtils.isPresent(name, Entities.class.getClassLoader());
    }

    @Override
    public boolean rewind() {
      return start.rewind();
    }
  }
}
