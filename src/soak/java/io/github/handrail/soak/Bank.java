package io.github.handrail.soak;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.soak.Event.Attempt;
import io.github.handrail.soak.Event.HookRan;
import io.github.handrail.soak.Order.Move;
import io.github.handrail.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** Transfers between accounts, each with a nested fee. */
final class Bank {
  /** For each tenant. The numbers of one follow those of the other. */
  static final int ACCOUNTS = 200;

  static final long OPENING_BALANCE = 1_000;

  // The ledger has no unique key: it must take a second application for the checker to see one.
  private static final String TABLES =
      """
      create table accounts (id int primary key, balance bigint not null check (balance >= 0))
        with (fillfactor = 20);
      create table ledger (order_id bigint, attempt bigint, entry text, stamp text,
        payer int, payee int, amount int);
      create table audit (stamp text);
      insert into accounts select id + ?, ? from generate_series(0, ? - 1) id
      """;

  // Balances are read and then overwritten, so a weaker isolation than asked for loses money.
  private static final String POST =
      """
      update accounts set balance = (select balance from accounts where id = ?) + ? where id = ?;
      update accounts set balance = (select balance from accounts where id = ?) - ? where id = ?;
      insert into ledger values (?, ?, ?, ?, ?, ?, ?)
      """;

  record Transfer(int index, Move move) implements Dispatchable<Posted> {}

  /** The stamps of what was written, the handler's own first. */
  record Posted(List<String> stamps) {}

  private Bank() {}

  static void createTables(Connection connection, int tenant) throws SQLException {
    Sql.update(connection, TABLES, tenant * ACCOUNTS, OPENING_BALANCE, ACCOUNTS);
  }

  static void register(Registry registry, Consumer<HookRan> hooks) {
    registry.register(new Pay(registry.register(new ChargeFee(hooks)), hooks));
  }

  private abstract static class Posting<I> extends BaseHandler<I, Posted> {
    private final Consumer<HookRan> hooks;

    Posting(Consumer<HookRan> hooks) {
      this.hooks = hooks;
    }

    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation()
          .withIsolation(Connection.TRANSACTION_SERIALIZABLE)
          .withConflictRetries(3);
    }

    String post(HandlerContext ctx, int index, int payer, int payee, int amount)
        throws SQLException {
      Attempt attempt = ctx.request().attribute(Attempt.class).orElseThrow();
      String stamp = UUID.randomUUID().toString();
      Object[] values = {
        payee,
        amount,
        payee,
        payer,
        amount,
        payer, //
        attempt.order().id(),
        attempt.id(),
        name() + index,
        stamp,
        payer,
        payee,
        amount
      };
      Sql.update(ctx.connection(), POST, values);
      // A transfer's row goes with its fee's statement. A fee's goes with the commit, or is undone.
      ctx.queueWrite("insert into audit values (?)", stamp);
      return stamp;
    }

    @Override
    protected void afterCommit(Receipt<I, Posted> receipt, HandlerContext ctx) {
      hooks.accept(new HookRan(receipt.output().stamps().get(0)));
    }
  }

  private static final class Pay extends Posting<Transfer> {
    private final ChargeFee chargeFee;

    Pay(ChargeFee chargeFee, Consumer<HookRan> hooks) {
      super(hooks);
      this.chargeFee = chargeFee;
    }

    @Override
    protected Result<Posted> execute(Transfer transfer, HandlerContext ctx) throws SQLException {
      Move move = transfer.move();
      List<String> stamps = new ArrayList<>();
      stamps.add(post(ctx, transfer.index(), move.payer(), move.payee(), move.amount()));
      // Any failure of the fee is ignored, even a lost connection: the library must notice.
      if (chargeFee.handle(new Fee(transfer), ctx.request())
          instanceof Result.Success<Posted> fee) {
        stamps.addAll(fee.value().stamps());
      }
      return Result.ok(new Posted(stamps));
    }
  }

  private record Fee(Transfer transfer) {}

  private static final class ChargeFee extends Posting<Fee> {
    ChargeFee(Consumer<HookRan> hooks) {
      super(hooks);
    }

    @Override
    protected Result<Posted> execute(Fee fee, HandlerContext ctx) throws SQLException {
      Move move = fee.transfer().move();
      String stamp = post(ctx, fee.transfer().index(), move.payer(), move.collector(), 1);
      // One fee in five is refused after its write, which the savepoint must undo.
      return move.amount() % 5 == 0 ? Result.forbidden() : Result.ok(new Posted(List.of(stamp)));
    }
  }
}
