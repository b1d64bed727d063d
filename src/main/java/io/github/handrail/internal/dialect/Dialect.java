package io.github.handrail.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one database does its own way. The defaults are standard SQL and JDBC, and the cautious
 * choice where the standard is silent; a database that has no class here gets them all.
 *
 * <p>Methods that take {@code resets} add to it what undoes their change to the session.
 */
public interface Dialect {
  /** Tells whether the connection leads to this database. */
  boolean describes(DatabaseMetaData database) throws SQLException;

  /** Returns the variant for the connection's driver and server version. Sends no statement. */
  default Dialect fittedTo(Connection connection) throws SQLException {
    return this;
  }

  // Syntax. A method that takes words starts at the current word, and may move on.

  default boolean has(Syntax feature) {
    return false;
  }

  /** Returns each way in which a session can be set to read backslashes. */
  default List<Escapes> possibleEscapes() {
    return List.of(Escapes.NONE);
  }

  /** Asks the server how this session reads backslashes. */
  default Escapes escapes(Connection connection) throws SQLException {
    return Escapes.NONE;
  }

  /** Tells whether DDL commits the open transaction. */
  default boolean commitsOnDdl() {
    return true;
  }

  /** Tells whether this DDL statement is an exception to {@link #commitsOnDdl}. */
  default boolean isTransactionalDdl(SqlWords words) {
    return false;
  }

  /** Tells whether a statement that standard SQL does not have commits the open transaction. */
  default boolean commitsImplicitly(SqlWords words) {
    return false;
  }

  /** Tells whether the setting that follows {@code SET} commits the open transaction. */
  default boolean commitsOnSetting(SqlWords words) {
    return false;
  }

  /** Tells whether the word that follows {@code BEGIN} opens a block, not a transaction. */
  default boolean beginsBlock(SqlWords words) {
    return !words.isAny("transaction", "tran", "work", "commit");
  }

  /** Tells whether a block can commit in ways that its leading keywords do not show. */
  default boolean commitsInBlocks() {
    return false;
  }

  // Errors. Every dialect is asked, since an exception does not say which connection threw it.

  /** Returns what the error means, if it is one of this database's own. */
  default @Nullable SqlFault fault(SQLException e) {
    return null;
  }

  /** Returns the constraint that the error names, if it is one of this database's own. */
  default @Nullable String constraintName(SQLException e) {
    return null;
  }

  /**
   * Tells whether the error's state says that a value did not fit its column, and that is false.
   */
  default boolean misreportsRange(SQLException e) {
    return false;
  }

  // Transactions.

  /** Makes sure that the driver's commit and rollback reach the server, whoever calls them. */
  default void prepare(Connection connection) throws SQLException {}

  /** Tells whether transactions are run with SQL, on a connection in auto-commit mode. */
  default boolean beginsWithSql() {
    return false;
  }

  /**
   * Begins a transaction on a connection that is in the right auto-commit mode.
   *
   * @param isolation a {@link Connection} constant, or null for the connection's own
   */
  default void begin(
      Connection connection,
      boolean readOnly,
      @Nullable Integer isolation,
      Consumer<Sql.Action> resets)
      throws SQLException {
    if (isolation == null) {
      return;
    }
    int original = connection.getTransactionIsolation();
    if (original != isolation) {
      resets.accept(() -> connection.setTransactionIsolation(original));
      connection.setTransactionIsolation(isolation);
    }
  }

  default void commit(Connection connection) throws SQLException {
    connection.commit();
  }

  /** Tells whether {@link #commit} certainly committed nothing, given what it threw. */
  default boolean refusedCommit(Throwable thrown) {
    return CommitErrors.showRefusal(thrown, this::isRefusal);
  }

  /** Tells whether the server sent this error in answer to a commit that it did not carry out. */
  default boolean isRefusal(SQLException e) {
    return CommitErrors.isRefusalAnywhere(e);
  }

  /** Returns the warning with which a commit that returned normally says that it may not last. */
  default @Nullable SQLWarning doubtAboutCommit(Wrapper committer) throws SQLException {
    return null;
  }

  /** Makes this transaction report such a warning. Returns false if there was no need to. */
  default boolean showCommitWarnings(Connection connection) throws SQLException {
    return false;
  }

  default void rollback(Connection connection) throws SQLException {
    connection.rollback();
  }

  /** Sets a savepoint. The id is unique within the transaction. */
  default SqlSavepoint setSavepoint(Connection connection, int id) throws SQLException {
    return SqlSavepoint.byDriver(connection, true);
  }

  /**
   * Tells whether {@code SAVEPOINT} and {@code ROLLBACK TO SAVEPOINT} may be sent as text, later.
   */
  default boolean queuesSavepoints() {
    return false;
  }

  /**
   * Tells whether a savepoint replaces an older one of its name, which makes a release needless.
   */
  default boolean replacesSavepoints() {
    return false;
  }

  default Pipelining pipelining(Connection connection) throws SQLException {
    return Pipelining.NONE;
  }

  // Probes, for work that the connection guard did not see.

  /** Throws if an error has left the transaction unable to commit. */
  default void checkNotAborted(Connection connection) throws SQLException {}

  /** Returns a check that the transaction has not been replaced by a new one since now. */
  default Probe plantProbe(Connection connection) throws SQLException {
    return () -> true;
  }

  /** Returns how to keep a number that a rollback takes back, if there is a way. */
  default Optional<MarkSql> markSql() {
    return Optional.empty();
  }

  /** Tells whether a stored procedure can end the transaction that calls it. */
  default boolean proceduresMayCommit() {
    return true;
  }

  /** Tells whether the driver is inside an operation for whose end any other call would wait. */
  default boolean isMidOperation(Connection connection) {
    return false;
  }

  /** Tells whether a statement's error can come out of any later call on the connection. */
  default boolean reportsErrorsLate() {
    return false;
  }

  /** Tells whether reading a {@code Blob} or {@code Clob} runs statements. */
  default boolean readsLargeObjectsLazily() {
    return false;
  }

  // The session.

  /** Tells whether the database is across a network. */
  default boolean isRemote() {
    return false;
  }

  /** Stops the statement that is running. Called from another thread. */
  default void cancel(Statement statement) throws SQLException {
    statement.cancel();
  }

  /** Does what it takes for {@link Connection#abort} not to wait. Called from any thread. */
  default void beforeAbort(Connection connection) {}

  /** Returns what the text's functions do to the session, if anything. */
  default @Nullable SqlTrait sessionFunctionIn(String sql) {
    return null;
  }

  /** Saves whatever {@link Connection#setSchema} would change besides the schema. */
  default void beforeSetSchema(Connection connection, Consumer<Sql.Action> resets)
      throws SQLException {}

  /** Tells whether a statement's query timeout stays on the session. */
  default boolean keepsQueryTimeout() {
    return false;
  }

  /** Returns the SQL for idempotency keys, if this database can store them. */
  default Optional<KeySql> keySql() {
    return Optional.empty();
  }
}
