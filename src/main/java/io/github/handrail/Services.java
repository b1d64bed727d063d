package io.github.handrail;

import static java.util.Objects.requireNonNullElse;

import io.github.handrail.internal.dialect.Sql;
import io.github.handrail.internal.hooks.Admission;
import io.github.handrail.internal.hooks.Lanes;
import io.github.handrail.internal.jdbc.Database;
import io.github.handrail.internal.jdbc.Databases;
import io.github.handrail.internal.jdbc.GuardException;
import io.github.handrail.internal.jdbc.Lease;
import io.github.handrail.internal.json.Json;
import io.github.handrail.internal.keys.KeyTable;
import io.github.handrail.internal.keys.Purge;
import io.github.handrail.internal.keys.Turns;
import io.github.handrail.internal.telemetry.Sinks;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** What the handlers of one registry share. */
final class Services {
  static final int LARGEST_REPEAT_BYTES = 16 << 20;

  /** The builder's data source, which may be none. */
  final Database database;

  final @Nullable Transactions transactions;
  final Settings defaults;
  final List<Interceptor> interceptors;
  final List<FailureMapper> failureMappers;
  final Sinks sinks;
  final Lanes lanes;
  final List<UnaryOperator<Runnable>> hookDecorators;
  final AfterCall afterCall;
  final @Nullable IdempotencyOptions idempotency;
  final @Nullable Consumer<String> onUnstorableOutput;
  final Purge purge;
  final Turns turns = new Turns();
  final int maxBatchSize;
  final int maxJsonBytes;

  final Admission admission = new Admission();
  final Consumer<Throwable> onReleaseFailure;

  private final Databases databases = new Databases();
  private final @Nullable Function<RequestContext, DataSource> dataSourceFor;
  private final Map<Class<?>, Object> env;
  private final @Nullable JsonMapper jsonMapper;

  private final int maxJsonDepth;
  private final int maxStoredOutputBytes;
  private volatile @Nullable Json json;
  private volatile @Nullable Json lenientJson;

  Services(Registry.Builder builder) {
    dataSourceFor = builder.dataSourceFor;
    transactions = builder.transactions;
    database = databaseOf(builder.dataSource);
    defaults = builder.defaults.over(Settings.BUILT_IN);
    interceptors = List.copyOf(builder.interceptors);
    failureMappers = List.copyOf(builder.failureMappers);
    sinks =
        new Sinks(
            builder.meterRegistry,
            builder.openTelemetry,
            builder.logExceptionMessages ? null : Services::isOwn);
    onReleaseFailure = this::releaseFailed;
    lanes =
        new Lanes(
            builder.hookExecutor,
            builder.shutdownGrace,
            sinks::hookExecutorFailed,
            this::logUnfinished);
    hookDecorators = List.copyOf(builder.hookDecorators);
    afterCall = new AfterCall(this, interceptors);
    idempotency = builder.idempotency;
    onUnstorableOutput = builder.onUnstorableOutput;
    purge =
        new Purge(
            requireNonNullElse(idempotency, IdempotencyOptions.defaults()).retention,
            admission,
            sinks::purgeFailed);
    maxBatchSize = builder.maxBatchSize;
    env = Map.copyOf(builder.env);
    jsonMapper = builder.jsonMapper;
    maxJsonBytes = builder.maxJsonBytes;
    maxJsonDepth = builder.maxJsonDepth;
    maxStoredOutputBytes = builder.maxStoredOutputBytes;
  }

  /** It may follow a commit, so it never throws. */
  private void releaseFailed(Throwable cause) {
    try {
      sinks.releaseFailed(cause);
    } catch (Throwable e) {
      // Logging needs memory too.
    }
  }

  void logUnfinished() {
    sinks.closedEarly(admission.inside.open(), lanes.pending());
  }

  boolean canTransact() {
    return transactions != null || database.pool != null || dataSourceFor != null;
  }

  Database databaseFor(RequestContext request) {
    if (dataSourceFor == null) {
      return database;
    }
    DataSource chosen = dataSourceFor.apply(request);
    if (chosen == null) {
      throw new MisuseException(
          "dataSourceFor returned null. Return a data source for every request that may call a handler.");
    }
    return databaseOf(TransactionAwareDataSource.of(chosen).pool);
  }

  /** The whole pool is refused, since no call could notice what a JTA bean commits beside it. */
  private Database databaseOf(@Nullable DataSource pool) {
    Database found = databases.of(pool);
    if (transactions == null && found.enlists()) {
      throw new MisuseException(
          "This data source enlists its connections in JTA, so a result could disagree with what"
              + " is committed. Call Registry.Builder.transactions(JtaTransactions.of("
              + "transactionManager, dataSource)).");
    }
    return found;
  }

  /**
   * Creates the key table, if the options ask for that and it has not been done for this database.
   */
  void prepareKeyTable(Database target, Sql.Work<Lease> lender) throws SQLException {
    if (idempotency != null && idempotency.createTable) {
      target.setUp(() -> KeyTable.create(lender));
    }
  }

  /** Handrail's own exceptions never quote data. */
  private static boolean isOwn(Throwable e) {
    return e instanceof MisuseException
        || e instanceof GuardException
        || e instanceof FailureException;
  }

  <T> T env(Class<T> type) {
    Object value = env.get(type);
    if (value == null) {
      throw new MisuseException(
          "There is no " + type.getName() + " in env. Add one with Registry.Builder.env.");
    }
    return type.cast(value);
  }

  /** Made on first use, so that Jackson costs nothing until it is needed. */
  Json json() {
    Json made = json;
    if (made == null) {
      made = new Json(jsonMapper, maxJsonBytes, maxJsonDepth, maxStoredOutputBytes);
      json = made;
    }
    return made;
  }

  /** For the repeat of a call that was accepted under limits which have been lowered since. */
  Json lenientJson() {
    Json made = lenientJson;
    if (made == null) {
      made =
          new Json(
              jsonMapper,
              Math.max(maxJsonBytes, LARGEST_REPEAT_BYTES),
              Math.max(maxJsonDepth, 500),
              maxStoredOutputBytes);
      lenientJson = made;
    }
    return made;
  }
}
