package io.github.handrail.bench;

import an.awesome.pipelinr.Command;
import an.awesome.pipelinr.Pipeline;
import an.awesome.pipelinr.Pipelinr;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;

/** PipelinR with one handler and three middlewares. */
final class WithPipelinr extends Contender.Peer {
  private static final ThreadLocal<Connection> CONNECTION = new ThreadLocal<>();

  record PlaceOrder(String input) implements Command<String> {}

  private final Pipeline pipeline;

  @SuppressWarnings("rawtypes")
  WithPipelinr(Rig rig) {
    super(rig);
    Command.Handler handler = new PlaceOrderHandler();
    Command.Middleware[] middlewares = {new Authorized(), new Observed(), new Transactional()};
    pipeline = new Pipelinr().with(() -> Stream.of(handler)).with(() -> Stream.of(middlewares));
  }

  @Override
  public String call(String input) {
    return pipeline.send(new PlaceOrder(input));
  }

  private final class PlaceOrderHandler implements Command.Handler<PlaceOrder, String> {
    @Override
    public String handle(PlaceOrder command) {
      try {
        return rig.work().run(CONNECTION.get(), command.input());
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private final class Authorized implements Command.Middleware {
    @Override
    public <R, C extends Command<R>> R invoke(C command, Next<R> next) {
      chores.checkScope();
      return next.invoke();
    }
  }

  private final class Observed implements Command.Middleware {
    @Override
    public <R, C extends Command<R>> R invoke(C command, Next<R> next) {
      try {
        return chores.observe(next::invoke);
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private final class Transactional implements Command.Middleware {
    @Override
    public <R, C extends Command<R>> R invoke(C command, Next<R> next) {
      R output;
      try (var transaction = new JdbcTransaction(rig.dataSource())) {
        CONNECTION.set(transaction.connection);
        output = next.invoke();
        transaction.commit();
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      } finally {
        CONNECTION.set(null);
      }
      chores.startHook(((PlaceOrder) command).input());
      return output;
    }
  }
}
