package io.github.handrail;

import io.github.handrail.internal.hooks.Lanes;
import io.github.handrail.internal.hooks.Tally;
import io.github.handrail.internal.jdbc.Database;
import io.github.handrail.internal.json.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** What the handlers of one registry share. */
final class Services {
  final Database database;
  final @Nullable Transactions transactions;
  final Settings defaults;
  final List<Interceptor> interceptors;
  final Sinks sinks;
  final Lanes lanes;
  final @Nullable IdempotencyOptions idempotency;
  final KeyPurge purge;
  final int maxBatchSize;

  /** Admitted calls and background work, for {@link Registry#close} to wait on. */
  final Tally busy = new Tally();

  volatile boolean closed;

  private final Map<Class<?>, Object> env;
  private final @Nullable JsonMapper jsonMapper;
  private final int maxJsonBytes;
  private final int maxJsonDepth;
  private final int maxStoredOutputBytes;
  private volatile @Nullable Json json;

  Services(Registry.Builder builder) {
    database = new Database(builder.dataSource);
    transactions = builder.transactions;
    defaults = builder.defaults.over(Settings.BUILT_IN);
    interceptors = List.copyOf(builder.interceptors);
    sinks = new Sinks(builder.meterRegistry, builder.openTelemetry, builder.logExceptionMessages);
    lanes = new Lanes(builder.hookExecutor, sinks::hookExecutorFailed);
    idempotency = builder.idempotency;
    purge = new KeyPurge();
    maxBatchSize = builder.maxBatchSize;
    env = Map.copyOf(builder.env);
    jsonMapper = builder.jsonMapper;
    maxJsonBytes = builder.maxJsonBytes;
    maxJsonDepth = builder.maxJsonDepth;
    maxStoredOutputBytes = builder.maxStoredOutputBytes;
  }

  boolean canTransact() {
    return transactions != null || database.hasPool();
  }

  /** Counts a piece of work as {@link #busy}, unless the registry is closed. */
  boolean admit() {
    // Counted first, so that either close sees the work or the work sees close.
    busy.begin();
    if (closed) {
      busy.end();
      return false;
    }
    return true;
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
}
