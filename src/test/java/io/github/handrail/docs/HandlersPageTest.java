package io.github.handrail.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.Handler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.InputError;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs the code of docs/handlers.md. */
class HandlersPageTest {
  private final TestDatabase database = Database.H2.open();
  private final Registry registry = Registry.builder().dataSource(database.pool()).build();

  record Withdrawal(String account, long amount) implements Dispatchable<Long> {}

  static final class Withdraw extends BaseHandler<Withdrawal, Long> {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation()
          .withScopes(ScopeRequirement.anyOf("accounts.write"))
          .withTimeout(Duration.ofSeconds(30));
    }

    @Override
    protected List<InputError> validate(Withdrawal input) {
      return input.amount() > 0 ? List.of() : List.of(new InputError("/amount", "must be over 0"));
    }

    @Override
    protected Result<Void> authorize(Withdrawal input, HandlerContext ctx) throws SQLException {
      String owner = Accounts.lockOwner(ctx.connection(), input.account());
      return ctx.request().userId().equals(Optional.of(owner)) ? Result.ok() : Result.forbidden();
    }

    @Override
    protected Result<Long> execute(Withdrawal input, HandlerContext ctx) throws SQLException {
      return Result.ok(Accounts.add(ctx.connection(), input.account(), -input.amount()));
    }

    @Override
    protected Result.Failure<Long> mapFailure(Result.Failure<Long> failure) {
      boolean overdrawn = failure.constraint().filter("no_overdraft"::equalsIgnoreCase).isPresent();
      return overdrawn
          ? failure.withCode("INSUFFICIENT_FUNDS", "The balance is too low.")
          : failure;
    }
  }

  record Transfer(String from, String to, long amount) {}

  static final class Move extends BaseHandler<Transfer, Long> {
    private final Handler<Withdrawal, Long> withdraw;

    Move(Handler<Withdrawal, Long> withdraw) {
      this.withdraw = withdraw;
    }

    @Override
    protected Result<Long> execute(Transfer input, HandlerContext ctx) throws SQLException {
      Accounts.add(ctx.connection(), input.to(), input.amount());
      var withdrawal = new Withdrawal(input.from(), input.amount());
      long left = withdraw.handleOrThrow(withdrawal, ctx.request());
      String sql = "insert into transfers values (?, ?, ?)";
      ctx.queueWrite(sql, input.from(), input.to(), input.amount());
      return Result.ok(left);
    }
  }

  static final class Accounts {
    static String lockOwner(Connection connection, String id) throws SQLException {
      return Sql.strings(connection, "select owner from accounts where id = ? for update", id)
          .get(0);
    }

    static long add(Connection connection, String id, long amount) throws SQLException {
      Sql.update(connection, "update accounts set balance = balance + ? where id = ?", amount, id);
      return Sql.longs(connection, "select balance from accounts where id = ?", id).get(0);
    }

    private Accounts() {}
  }

  @BeforeEach
  void openAccounts() {
    database.execute(
        "create table accounts (id varchar primary key, owner varchar, balance bigint,"
            + " constraint no_overdraft check (balance >= 0))",
        "create table transfers (payer varchar, payee varchar, amount bigint)",
        "insert into accounts values ('a1', 'ada', 100), ('b1', 'bob', 0)");
  }

  @AfterEach
  void close() {
    registry.close();
    database.close();
  }

  @Test
  void callsCommitAndAFailedBatchUndoesItsFirstOperation() {
    Handler<Withdrawal, Long> withdraw = registry.register(new Withdraw());
    var request = RequestContext.builder().userId("ada").scopes("accounts.write").build();

    Result<Long> result = withdraw.handle(new Withdrawal("a1", 30), request);
    String reply = result.fold(balance -> balance + " left", failure -> failure.code());
    Result<Long> one = registry.dispatch(new Withdrawal("a1", 10), request);
    Result<List<Object>> both =
        registry.dispatchAll(List.of(new Withdrawal("a1", 10), new Withdrawal("a1", 500)), request);

    assertThat(reply).isEqualTo("70 left");
    assertThat(one.orElseThrow()).isEqualTo(60);
    assertThat(((Result.Failure<?>) both).toProblem())
        .containsEntry("code", "INSUFFICIENT_FUNDS")
        .containsEntry("index", 1);
    assertThat(withdraw.handle(new Withdrawal("a1", 0), request).status())
        .isEqualTo(Status.VALIDATION_FAILED);
    assertThat(withdraw.handle(new Withdrawal("b1", 1), request).status())
        .isEqualTo(Status.FORBIDDEN);
    assertThat(balances()).containsExactly(60L, 0L);
  }

  @Test
  void aNestedFailurePassedUpUndoesTheCallersWork() {
    Move move = registry.register(new Move(registry.register(new Withdraw())));
    var request = RequestContext.builder().userId("ada").scopes("accounts.write").build();

    assertThat(move.handle(new Transfer("a1", "b1", 40), request).orElseThrow()).isEqualTo(60);
    assertThatThrownBy(move.handle(new Transfer("a1", "b1", 61), request)::orElseThrow)
        .hasMessageContaining("INSUFFICIENT_FUNDS");
    assertThat(balances()).containsExactly(60L, 40L);
    assertThat(database.longs("select amount from transfers")).containsExactly(40L);
  }

  private List<Long> balances() {
    return database.longs("select balance from accounts order by id");
  }
}
