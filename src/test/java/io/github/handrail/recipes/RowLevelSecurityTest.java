package io.github.handrail.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Handler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestHandler;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RowLevelSecurityTest extends Recipe {
  private static final RequestContext ACME =
      RequestContext.builder().org("acme", null, null).build();
  private static final RequestContext ZETA =
      RequestContext.builder().org("zeta", null, null).build();

  private Handler<String, Void> signUp;

  static Result<?> setOrg(Interceptor.Invocation call) throws Exception {
    String org = call.context().request().org().map(RequestContext.Org::id).orElse("");
    String sql =
        """
        select set_config('app.org', ?, true)
        where coalesce(current_setting('app.org', true), '') in ('', ?)
        """;
    try (var set = call.context().connection().prepareStatement(sql)) {
      set.setString(1, org);
      set.setString(2, org);
      // The setting outlives a nested call, so that call must not change it.
      if (org.isEmpty() || !set.executeQuery().next()) {
        return Result.forbidden();
      }
    }
    return call.proceed();
  }

  @BeforeEach
  void start() {
    db = Database.POSTGRESQL.open();
    db.execute(
        "create table users (name text, org text default current_setting('app.org'))",
        "alter table users enable row level security, force row level security",
        "create policy own_org on users using (org = nullif(current_setting('app.org', true), ''))",
        "grant all on users to public",
        "grant usage on schema " + db.strings("select current_schema").get(0) + " to public");
    var pool =
        db.pool(
            config -> {
              config.setMaximumPoolSize(1);
              // A superuser ignores policies. Any built-in role will do instead.
              config.setConnectionInitSql(
                  "select set_config('role', 'pg_monitor', false)"
                      + " where current_setting('is_superuser') = 'on'");
            });
    registry =
        Registry.builder().dataSource(pool).interceptor(RowLevelSecurityTest::setOrg).build();
    signUp = TestHandler.of("SignUp", Recipe::addUser).register(registry);
    signUp.handle("ada", ACME).orElseThrow();
    signUp.handle("zoe", ZETA).orElseThrow();
  }

  private static Result<List<String>> names(Void none, HandlerContext ctx) throws SQLException {
    return Result.ok(Sql.strings(ctx.connection(), "select name from users order by name"));
  }

  private Handler<Void, List<String>> list(String name, HandlerOptions options) {
    return TestHandler.of(name, RowLevelSecurityTest::names).options(options).register(registry);
  }

  @Test
  void eachOrganisationSeesItsOwnRowsOnOneSharedConnection() {
    var list = list("List", HandlerOptions.query());

    assertThat(list.handle(null, ACME).orElseThrow()).containsExactly("ada");
    assertThat(list.handle(null, ZETA).orElseThrow()).containsExactly("zoe");
    assertThat(list.handle(null, ADA).status()).isEqualTo(Status.FORBIDDEN);
  }

  @Test
  void aNestedCallCannotSwitchTheOrganisation() {
    var outer =
        TestHandler.<Void, List<String>>of(
                "Outer",
                (none, ctx) -> {
                  assertThat(signUp.handle("zed", ZETA).status()).isEqualTo(Status.FORBIDDEN);
                  signUp.handle("bob", ACME).orElseThrow();
                  return names(null, ctx);
                })
            .register(registry);

    assertThat(outer.handle(null, ACME).orElseThrow()).containsExactly("ada", "bob");
  }

  @Test
  @SuppressWarnings("CheckReturnValue") // Called for its effects.
  void withoutATransactionNoRowsShowButAHandlerCalledFromThereHasThem() {
    var query = list("List", HandlerOptions.query());
    var bare = list("Bare", HandlerOptions.nonTransactional());
    List<List<String>> seen = new ArrayList<>();
    TestHandler.of("Hooked", RowLevelSecurityTest::names)
        .afterCommit(
            (receipt, ctx) -> {
              seen.add(query.handle(null, ctx.request()).orElseThrow());
              seen.add(names(null, ctx).orElseThrow());
            })
        .register(registry)
        .handle(null, ACME);

    assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
    assertThat(seen).containsExactly(List.of("ada"), List.of());
    assertThat(bare.handle(null, ACME).orElseThrow()).isEmpty();
  }
}
