package io.github.handrail.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Handler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerKind;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestHandler;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AuditTest extends Recipe {
  private Handler<String, Void> signUp;

  static Result<?> audit(Interceptor.Invocation call) throws Exception {
    Result<?> result = call.proceed();
    if (result.isSuccess() && call.kind() == HandlerKind.MUTATION) {
      HandlerContext ctx = call.context();
      String sql = "insert into audit (call_id, handler, user_id) values (?, ?, ?)";
      ctx.queueWrite(sql, ctx.callId(), call.handler(), ctx.request().userId().orElse(null));
    }
    return result;
  }

  @BeforeEach
  void start() {
    registry =
        Registry.builder().dataSource(open(Database.H2)).interceptor(AuditTest::audit).build();
    db.execute(
        "create table audit (call_id uuid primary key, handler text, user_id text not null)");
    signUp = TestHandler.of("SignUp", Recipe::addUser).register(registry);
  }

  @Test
  @SuppressWarnings("CheckReturnValue") // Called for its effects.
  void recordsExactlyTheMutationsThatCommit() {
    var outer =
        TestHandler.<String, Void>of(
                "Outer",
                (name, ctx) -> {
                  signUp.handleOrThrow(name, ADA);
                  return name.equals("undone") ? Result.conflict() : Result.ok();
                })
            .register(registry);
    var read =
        TestHandler.<Void, Void>of("Read", (none, ctx) -> Result.ok())
            .options(HandlerOptions.query())
            .register(registry);

    outer.handle("kept", ADA);
    outer.handle("undone", ADA);

    assertThat(read.handle(null, ADA).status()).isEqualTo(Status.OK);
    assertThat(db.strings("select handler || ' by ' || user_id from audit"))
        .containsExactlyInAnyOrder("SignUp by ada", "Outer by ada");
  }

  @Test
  void aWriteThatCannotBeAuditedRollsBack() {
    assertThat(failure(signUp.handle("bob", RequestContext.anonymous())).code())
        .isEqualTo("NOT_NULL_VIOLATION");
    assertThat(committed()).isEmpty();
  }
}
