package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.jdbc.Database;
import io.github.handrail.internal.jdbc.Supervisor;
import io.github.handrail.internal.value.Checks;
import io.github.handrail.internal.value.Frameworks;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Holds handlers and what they share: the data source, telemetry and the threads for hooks. It is
 * thread-safe. Close it before the data source, so that pending hooks can finish.
 */
public final class Registry implements AutoCloseable {
  private final Services services;
  private final Duration shutdownGrace;
  private final boolean requireScopes;
  private final Directory directory = new Directory();
  private final ReentrantLock closing = new ReentrantLock();
  private volatile @Nullable Batch batch;

  private Registry(Builder builder) {
    services = new Services(builder);
    shutdownGrace = builder.shutdownGrace;
    requireScopes = builder.requireScopes;
  }

  /** Returns a builder with every default. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Adds a handler, which can be called from then on.
   *
   * @return the handler
   * @throws MisuseException if its name or {@link Dispatchable} input is taken, if it is registered
   *     already, or if it could never work here
   */
  public <H extends BaseHandler<?, ?>> H register(H handler) {
    BaseHandler<?, ?> base =
        (BaseHandler<?, ?>) Frameworks.behindClientProxy(requireNonNull(handler, "handler"));
    String name = requireNonNull(base.name(), "name() returned null");
    HandlerOptions options =
        requireNonNull(base.defaultOptions(), "defaultOptions() returned null");
    if (services.admission.isClosed()) {
      throw new MisuseException("The registry is closed. Register " + name + " in a new one.");
    } else if (requireScopes && options.settings.scopes == null) {
      throw new MisuseException(
          name
              + " declares no scopes. Call withScopes, with ScopeRequirement.none() if anyone may call it.");
    }
    directory.add(services, base, name, options.settings.over(services.defaults));
    return handler;
  }

  /** Lists the registered handlers by name, for documentation or a review of who may call what. */
  public List<Operation> operations() {
    return directory.operations();
  }

  /** Calls {@link #dispatch(Dispatchable, RequestContext, CallOptions)} with default options. */
  @CheckReturnValue
  public <O extends @Nullable Object> Result<O> dispatch(
      Dispatchable<O> input, RequestContext request) {
    return dispatch(input, request, CallOptions.defaults());
  }

  /**
   * Calls the handler that takes this input's type, or its closest supertype.
   *
   * @throws MisuseException if there is none
   */
  @SuppressWarnings("unchecked") // The input's type declares its handler's output.
  @CheckReturnValue
  public <O extends @Nullable Object> Result<O> dispatch(
      Dispatchable<O> input, RequestContext request, CallOptions call) {
    return (Result<O>) directory.byInput(input).handler.handle(input, request, call);
  }

  /** Calls {@link #dispatchAll(List, RequestContext, CallOptions)} with default options. */
  @CheckReturnValue
  public Result<List<@Nullable Object>> dispatchAll(
      List<? extends Dispatchable<?>> operations, RequestContext request) {
    return dispatchAll(operations, request, CallOptions.defaults());
  }

  /**
   * Runs the operations in order, in one transaction, once all have passed their scope checks. Each
   * gets its hook, and one idempotency key covers them all. The transaction has the strongest
   * isolation and the fewest conflict retries that any of them has.
   *
   * @return the outputs in order, or the first failure with its {@link Result.Failure#index()}
   * @throws MisuseException if an operation has no handler, or there is no data source
   */
  @CheckReturnValue
  public Result<List<@Nullable Object>> dispatchAll(
      List<? extends Dispatchable<?>> operations, RequestContext request, CallOptions call) {
    return batch().run(operations, request, call);
  }

  /** Registered on first use, so that its meters appear only where there are batches. */
  private Batch batch() {
    if (batch == null) {
      synchronized (directory) {
        if (batch == null) {
          batch = new Batch(directory, services);
        }
      }
    }
    return requireNonNull(batch);
  }

  /**
   * Calls {@link #dispatchJson(String, byte[], RequestContext, CallOptions)} with default options.
   */
  @CheckReturnValue
  public Result<?> dispatchJson(String name, byte[] json, RequestContext request) {
    return dispatchJson(name, json, request, CallOptions.defaults());
  }

  /**
   * Calls a handler by name, with its input as JSON. Any handler without {@link
   * HandlerOptions#withJsonDispatch} is {@link Status#NOT_FOUND}. Scopes are checked first. JSON
   * that is malformed, or that the input type would not hold exactly, is {@link
   * Status#VALIDATION_FAILED}.
   */
  @CheckReturnValue
  public Result<?> dispatchJson(
      String name, byte[] json, RequestContext request, CallOptions call) {
    return JsonCalls.run(
        services, name, directory.byName(name), requireNonNull(json, "json"), request, call);
  }

  /**
   * Waits until no hook is waiting or running, including hooks that hooks cause. An interrupt is
   * kept, but does not end the wait.
   *
   * @return false if the time ran out first
   */
  public boolean awaitHooks(Duration timeout) {
    return services.lanes.awaitIdle(Checks.notNegative(timeout, "timeout"));
  }

  /**
   * Refuses new calls with {@code REGISTRY_CLOSED}, except those that running calls and hooks make,
   * and waits up to {@link Builder#shutdownGrace} for all of them to finish. Then it interrupts the
   * running hooks, drops the waiting ones, and logs how many there were. It closes neither the data
   * source nor the executor. Closing again does nothing.
   *
   * @throws MisuseException if called from a handler or hook, which would wait for itself
   */
  @Override
  public void close() {
    if (Frame.isWithin(Frame.current(), services) || services.afterCall.isRunning()) {
      throw new MisuseException(
          "A handler or hook cannot close its own registry. Close it from another thread.");
    }
    closing.lock();
    try {
      if (!services.admission.isClosed()) {
        services.admission.close();
        // Lanes that have stopped have had their grace period, after main returned.
        if (!services.lanes.isStopped()
            && !services.lanes.awaitIdle(shutdownGrace, services.admission.inside)) {
          services.logUnfinished();
        }
        services.lanes.stop();
        directory.all().forEach(registration -> registration.telemetry.close());
      }
    } finally {
      closing.unlock();
    }
  }

  /** Builds a {@link Registry}. Not thread-safe. */
  public static final class Builder {
    private static final int MEBIBYTE = 1 << 20;

    @Nullable DataSource dataSource;
    @Nullable Function<RequestContext, DataSource> dataSourceFor;
    @Nullable Transactions transactions;
    @Nullable MeterRegistry meterRegistry;
    @Nullable OpenTelemetry openTelemetry;
    @Nullable Executor hookExecutor;
    @Nullable IdempotencyOptions idempotency;
    @Nullable JsonMapper jsonMapper;
    Settings defaults = Settings.NONE;
    final Map<Class<?>, Object> env = new HashMap<>();
    final List<Interceptor> interceptors = new ArrayList<>();
    final List<FailureMapper> failureMappers = new ArrayList<>();
    final List<UnaryOperator<Runnable>> hookDecorators = new ArrayList<>();
    @Nullable Consumer<String> onUnstorableOutput;
    boolean logExceptionMessages;
    boolean requireScopes;
    Duration shutdownGrace = Duration.ofSeconds(30);
    int maxJsonBytes = MEBIBYTE;
    int maxJsonDepth = 64;
    int maxBatchSize = 128;
    int maxStoredOutputBytes = MEBIBYTE;

    private Builder() {}

    /**
     * Sets where connections come from: a pool, or a {@link TransactionAwareDataSource} over one.
     * It must not hand out connections that are in someone else's transaction.
     */
    public Builder dataSource(DataSource dataSource) {
      this.dataSource = TransactionAwareDataSource.of(dataSource).pool;
      return this;
    }

    /**
     * Picks the database for each outermost call, such as its tenant's. The call's idempotency key,
     * hook and nested calls use the same one; a nested mutation whose request leads elsewhere is
     * refused. Return the same pool each time for the same database. A throw fails the call.
     *
     * <p>For repositories to follow the choice, also give their {@link TransactionAwareDataSource}
     * to {@link #dataSource}. Under another {@linkplain #transactions transaction owner}, use that
     * one's routing data source instead.
     */
    public Builder dataSourceFor(Function<RequestContext, DataSource> dataSourceFor) {
      this.dataSourceFor = requireNonNull(dataSourceFor, "dataSourceFor");
      return this;
    }

    /**
     * Lets another owner begin and end the transactions. Hooks, non-transactional handlers and
     * idempotency keys still need {@link #dataSource}, on the same database.
     */
    public Builder transactions(Transactions transactions) {
      this.transactions = requireNonNull(transactions, "transactions");
      return this;
    }

    /** Sets where the meters go. By default there are none. */
    public Builder meterRegistry(MeterRegistry meterRegistry) {
      this.meterRegistry = requireNonNull(meterRegistry, "meterRegistry");
      return this;
    }

    /** Sets where the spans go. By default there are none; the global instance is not used. */
    public Builder openTelemetry(OpenTelemetry openTelemetry) {
      this.openTelemetry = requireNonNull(openTelemetry, "openTelemetry");
      return this;
    }

    /**
     * Sets the threads that run hooks; virtual ones, for example. By default the registry makes
     * threads as needed. If the executor has fewer threads than the handlers' concurrency adds up
     * to, a stuck hook can delay other handlers'.
     *
     * <p>An executor that carries context to its tasks gives each hook its own caller's. For that,
     * waiting hooks stay in the executor and take turns with its other tasks, so its queue should
     * be unbounded. A task that it rejects, or would run on the caller's thread, goes to the
     * registry's own threads, without that context; it must not discard one silently. {@link
     * #hookDecorator} carries context at less cost, and on any thread.
     */
    public Builder hookExecutor(Executor hookExecutor) {
      this.hookExecutor = requireNonNull(hookExecutor, "hookExecutor");
      return this;
    }

    /**
     * Adds a decorator, inside those added before. It is applied to each hook on its caller's
     * thread as the call ends, so it can capture thread-locals there. The {@code Runnable} that it
     * returns should set them, run the hook on the same thread, and clear them in {@code finally}.
     * If it throws or returns null, the hook is dropped, counted and logged, and the call's result
     * stands.
     */
    public Builder hookDecorator(UnaryOperator<Runnable> decorator) {
      hookDecorators.add(requireNonNull(decorator, "decorator"));
      return this;
    }

    /**
     * Sets the options that apply where a handler sets none.
     *
     * @throws MisuseException if they set a kind, scopes, resuming or JSON dispatch
     */
    public Builder defaults(HandlerOptions defaults) {
      Settings given = defaults.settings;
      if (given.kind != null
          || given.scopes != null
          || given.jsonDispatch != null
          || given.resumeAfter != null) {
        throw new MisuseException(
            "Kind, scopes, resuming and JSON dispatch are set on each handler. Start the registry's defaults"
                + " from HandlerOptions.defaults(), and leave those out.");
      }
      this.defaults = given;
      return this;
    }

    /**
     * Makes a value available through {@link HandlerContext#env}.
     *
     * @throws MisuseException if the type has one already
     */
    public <T> Builder env(Class<T> type, T value) {
      if (env.putIfAbsent(type, requireNonNull(type.cast(value), "value")) != null) {
        throw new MisuseException(
            "env has a " + type.getName() + " already. Wrap the second in a type of its own.");
      }
      return this;
    }

    /**
     * Refuses to register a handler that declares no scopes. Off by default. A handler that anyone
     * may call says so with {@link ScopeRequirement#none()}.
     */
    public Builder requireScopes(boolean requireScopes) {
      this.requireScopes = requireScopes;
      return this;
    }

    /** Adds an interceptor, inside those added before. */
    public Builder interceptor(Interceptor interceptor) {
      interceptors.add(requireNonNull(interceptor, "interceptor"));
      return this;
    }

    /** Adds a mapper of exceptions, which is asked after those added before. */
    public Builder failureMapper(FailureMapper mapper) {
      failureMappers.add(requireNonNull(mapper, "mapper"));
      return this;
    }

    /** Turns idempotency keys on. Without this, a call that has a key fails. */
    public Builder idempotency(IdempotencyOptions idempotency) {
      this.idempotency = requireNonNull(idempotency, "idempotency");
      return this;
    }

    /**
     * Tries every output of a mutation or non-transactional handler as if its call had an
     * idempotency key, and tells the listener why one could not be stored. The call's result
     * stands. It is meant for tests, since it serializes each output.
     */
    public Builder onUnstorableOutput(Consumer<String> listener) {
      this.onUnstorableOutput = requireNonNull(listener, "listener");
      return this;
    }

    /** Sets the mapper for JSON calls and stored outputs. A strict copy of it is used. */
    public Builder jsonMapper(JsonMapper jsonMapper) {
      this.jsonMapper = requireNonNull(jsonMapper, "jsonMapper");
      return this;
    }

    /**
     * Logs exceptions with their messages. Off by default, because drivers and Jackson quote data
     * in them; the class, the SQLSTATE and the stack frames are always logged.
     */
    public Builder logExceptionMessages(boolean logExceptionMessages) {
      this.logExceptionMessages = logExceptionMessages;
      return this;
    }

    /**
     * Sets how long {@link Registry#close}, or the exit of the JVM, waits for pending hooks. The
     * default is 30 seconds.
     */
    public Builder shutdownGrace(Duration shutdownGrace) {
      this.shutdownGrace = Checks.notNegative(shutdownGrace, "shutdownGrace");
      return this;
    }

    /** Limits the size of a JSON call. The default is 1 MiB. */
    public Builder maxJsonBytes(int bytes) {
      this.maxJsonBytes = Checks.atLeast(1, bytes, "maxJsonBytes");
      return this;
    }

    /** Limits the nesting in a JSON call. The default is 64. */
    public Builder maxJsonDepth(int depth) {
      this.maxJsonDepth = Checks.atLeast(1, depth, "maxJsonDepth");
      return this;
    }

    /** Limits the operations in a batch. The default is 128. */
    public Builder maxBatchSize(int operations) {
      this.maxBatchSize = Checks.atLeast(1, operations, "maxBatchSize");
      return this;
    }

    /** Limits the output stored under an idempotency key, as JSON. The default is 1 MiB. */
    public Builder maxStoredOutputBytes(int bytes) {
      this.maxStoredOutputBytes = Checks.atLeast(1, bytes, "maxStoredOutputBytes");
      return this;
    }

    /**
     * Returns the registry. It touches the database only to create the key table, if asked to.
     *
     * @throws IllegalStateException if idempotency has no data source, or its table cannot be made
     */
    public Registry build() {
      if (idempotency != null && dataSource == null && dataSourceFor == null) {
        throw new MisuseException("Idempotency keys are stored in a table. Call dataSource too.");
      }
      if (dataSourceFor != null && transactions != null) {
        throw new MisuseException(
            "A transaction manager takes connections from its own data source, so it would ignore dataSourceFor. Give both a routing data source instead.");
      }
      var registry = new Registry(this);
      if (dataSourceFor == null) {
        try {
          Database database = registry.services.database;
          registry.services.prepareKeyTable(database, () -> database.lease(null, Supervisor.NONE));
        } catch (SQLException e) {
          throw new IllegalStateException("Could not create the table handrail_idempotency", e);
        }
      }
      return registry;
    }
  }
}
