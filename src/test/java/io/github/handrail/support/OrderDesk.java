package io.github.handrail.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;

/**
 * A small application: one registry with keys, whose handlers insert an order and return its id.
 */
public final class OrderDesk implements AutoCloseable {
  /** It has no unique key, so a write that happens twice shows. */
  public static final String CREATE_TABLE = "create table orders (id int not null)";

  /** What one run of a handler does in place of the plain insert. */
  public interface Script {
    void run(Connection connection, int id) throws Exception;
  }

  private static final RequestContext USER = RequestContext.builder().userId("alice").build();

  private final Queue<Script> scripts = new ConcurrentLinkedQueue<>();
  private final Queue<Integer> hooked = new ConcurrentLinkedQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Registry registry;
  private final Place mutation;
  private final Place command;

  public OrderDesk(DataSource pool) {
    this(Registry.builder().dataSource(pool));
  }

  public OrderDesk(Registry.Builder builder) {
    registry = builder.idempotency(IdempotencyOptions.defaults().withCreateTable(true)).build();
    mutation = registry.register(new PlaceInTransaction());
    command = registry.register(new PlaceWithoutTransaction());
  }

  public static CallOptions key(String key) {
    return CallOptions.defaults().withIdempotencyKey(key);
  }

  public static void insert(Connection connection, int id) throws SQLException {
    Sql.update(connection, "insert into orders values (?)", id);
  }

  /** Scripts the next run of either handler. */
  public void next(Script script) {
    scripts.add(script);
  }

  /** Calls the mutation, which has a hook. */
  public Result<Integer> place(int id, CallOptions options) {
    return mutation.handle(id, USER, options);
  }

  /** Calls the non-transactional handler. */
  public Result<Integer> placeWithoutTransaction(int id, CallOptions options) {
    return command.handle(id, USER, options);
  }

  /** {@link #place} on another thread. */
  public Future<Result<Integer>> start(int id, CallOptions options) {
    return threads.submit(() -> place(id, options));
  }

  /** {@link #placeWithoutTransaction} on another thread. */
  public Future<Result<Integer>> startWithoutTransaction(int id, CallOptions options) {
    return threads.submit(() -> placeWithoutTransaction(id, options));
  }

  /** The orders whose hook ran, once every hook has finished. */
  public List<Integer> hooked() {
    assertThat(registry.awaitHooks(Signal.PATIENCE)).as("hooks finished").isTrue();
    return List.copyOf(hooked);
  }

  /** The result in a word or two, so that a failed assertion shows all that matters. */
  public static String verdict(Result<?> result) {
    if (result instanceof Result.Failure<?> failure) {
      return failure.code() + (failure.retryable() ? ", retryable" : "");
    }
    return ((Result.Success<?>) result).replayed() ? "replay" : "success";
  }

  @Override
  public void close() {
    threads.shutdownNow();
    registry.close();
  }

  private abstract class Place extends BaseHandler<Integer, Integer> {
    @Override
    protected Result<Integer> execute(Integer id, HandlerContext ctx) throws Exception {
      Script script = scripts.poll();
      if (script == null) {
        insert(ctx.connection(), id);
      } else {
        script.run(ctx.connection(), id);
      }
      return Result.created(id);
    }
  }

  private final class PlaceInTransaction extends Place {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation();
    }

    @Override
    protected void afterCommit(Receipt<Integer, Integer> receipt, HandlerContext ctx) {
      hooked.add(receipt.output());
    }
  }

  private final class PlaceWithoutTransaction extends Place {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.nonTransactional();
    }
  }
}
