package io.github.handrail.bench;

import java.sql.Connection;
import java.sql.SQLException;
import org.axonframework.commandhandling.CommandMessage;
import org.axonframework.commandhandling.GenericCommandMessage;
import org.axonframework.commandhandling.SimpleCommandBus;
import org.axonframework.commandhandling.callbacks.FutureCallback;
import org.axonframework.common.transaction.Transaction;
import org.axonframework.messaging.unitofwork.CurrentUnitOfWork;

/** Axon's command bus and unit of work, with no gateway, annotations or telemetry of its own. */
final class WithLeanAxon extends Contender.Peer {
  private static final ThreadLocal<Connection> CONNECTION = new ThreadLocal<>();

  record PlaceOrder(String input) {}

  private final SimpleCommandBus bus;

  WithLeanAxon(Rig rig) {
    super(rig);
    bus = SimpleCommandBus.builder().transactionManager(this::begin).build();
    bus.subscribe(PlaceOrder.class.getName(), this::placeOrder);
  }

  @Override
  public String call(String input) throws Exception {
    chores.checkScope();
    return chores.observe(
        () -> {
          var callback = new FutureCallback<Object, String>();
          bus.dispatch(GenericCommandMessage.asCommandMessage(new PlaceOrder(input)), callback);
          return callback.getResult().getPayload();
        });
  }

  private String placeOrder(CommandMessage<?> message) throws SQLException {
    String input = ((PlaceOrder) message.getPayload()).input();
    if (chores.hasHook()) {
      CurrentUnitOfWork.get().afterCommit(unit -> chores.startHook(input));
    }
    return rig.work().run(CONNECTION.get(), input);
  }

  private Transaction begin() {
    try {
      var transaction = new JdbcTransaction(rig.dataSource());
      CONNECTION.set(transaction.connection);
      return new Adapter(transaction);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private record Adapter(JdbcTransaction transaction) implements Transaction {
    @Override
    public void commit() {
      end(true);
    }

    @Override
    public void rollback() {
      end(false);
    }

    private void end(boolean commit) {
      CONNECTION.set(null);
      try (transaction) {
        if (commit) {
          transaction.commit();
        }
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
