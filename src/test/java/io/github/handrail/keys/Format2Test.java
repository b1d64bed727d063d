package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Handler;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.keys.PlaceOrder.Order;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestHandler;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Format 2, which every later release must read. The hashes were computed from
 * docs/stored-format.md alone. Never edit them.
 */
class Format2Test extends Shop {
  private static final RequestContext CALLER =
      user("alice").org("acme", "shop", "clerk").impersonation("support", "sam", null).build();
  private static final String KEY_HASH =
      "ca4572ab168936f795fe1bf9bff6bbb5ea8c48018410822abb67cdc66f422689";
  private static final String TYPED =
      "a8082143c0c5dc58c72b7995fa77514f69d7ebda179d827c69e10bb633e7cb9a";
  private static final String JSON =
      "4a48d8bbb06a3f09564a73d4662c37846c48246225c895558694886bc0e6006e";
  private static final String BATCH_KEY_HASH =
      "bd1d98271217b7a6c01eb65c448c5894c5d3f18f192a26fd4d609b265aef7372";
  private static final String BATCH =
      "2c65b3fbc45f4096321f29e470f63da6ee37dcd66539224e15467122f894e15c";
  private static final UUID OPERATION_ID = UUID.fromString("c60baacf-071e-33fd-872c-8d80ee2d4298");
  private static final String STEP_KEY_HASH =
      "8b7de1c5a2c539666b8d2c080dff81ffd2b0457b7c1e1d20d08657ff0186a41b";
  private static final String STEP =
      "fa2d24c836c2ba29aab5f5d6dad4679d8ecf80287db074b6235d2433a8f521de";
  private static final String OUTPUT =
      "{\"order\":1,\"serial\":\"00000000-0000-0000-0000-000000000007\"}";
  private static final Ticket TICKET = new Ticket(1, new UUID(0, 7));

  private record Row(String keyHash, String fingerprint, String outcome, String output) {}

  Format2Test() {
    super(Database.H2);
  }

  private List<String> rows() {
    return db.strings(
        "select concat_ws(' ', format, lower(rawtohex(key_hash)), lower(rawtohex(fingerprint)), outcome, utf8tostring(output)) from handrail_idempotency");
  }

  private void assertRows(Row... expected) {
    assertThat(rows())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(expected)
                .map(
                    r ->
                        String.join(" ", "2", r.keyHash, r.fingerprint, r.outcome, r.output)
                            .strip())
                .toList());
  }

  /** Replaces the table's rows with one that expires in a day. */
  private void store(Row row) {
    db.execute(
        "delete from handrail_idempotency",
        "insert into handrail_idempotency (key_hash, format, fingerprint, token, outcome, output, expires_at) values (X'%s', 2, X'%s', X'%s', '%s', stringtoutf8(nullif('%s', '')), %d)"
            .formatted(
                row.keyHash,
                row.fingerprint,
                "00".repeat(16),
                row.outcome,
                row.output,
                Instant.now().getEpochSecond() + 86_400));
  }

  private void assertWritesAndReads(Row row, Object value, Function<Registry, Result<?>> call) {
    Registry registry = registry();
    PlaceOrder handler = placeOrder(registry, HandlerOptions.mutation().withJsonDispatch(true));
    handler.next(success -> Result.created(TICKET));
    handler.next(success -> Result.ok(null));

    fresh(call.apply(registry));
    assertRows(row);

    store(row);
    assertThat((Object) replayed(call.apply(registry))).isEqualTo(value);
  }

  @Test
  void pinsATypedCall() {
    assertWritesAndReads(
        new Row(KEY_HASH, TYPED, "CREATED", OUTPUT),
        TICKET,
        registry -> registry.dispatch(ORDER, CALLER, KEY));
  }

  @Test
  void pinsAJsonCall() {
    assertWritesAndReads(
        new Row(KEY_HASH, JSON, "CREATED", OUTPUT),
        TICKET,
        registry -> registry.dispatchJson("PlaceOrder", "{\"id\":1}".getBytes(UTF_8), CALLER, KEY));
  }

  @Test
  void pinsABatch() {
    assertWritesAndReads(
        new Row(BATCH_KEY_HASH, BATCH, "OK", "[" + OUTPUT + ",null]"),
        Arrays.asList(TICKET, null),
        registry -> registry.dispatchAll(List.of(ORDER, ORDER), CALLER, KEY));
  }

  private Handler<Order, Integer> command(
      boolean resumable, TestHandler.Body<Order, Integer> body) {
    HandlerOptions options = HandlerOptions.nonTransactional();
    return TestHandler.of("PlaceOrder", body)
        .options(resumable ? options.withResume(Duration.ofSeconds(400)) : options)
        .register(registry(builder -> builder.idempotency(IMPATIENT)));
  }

  @ParameterizedTest
  @CsvSource({"true, LEASED, 86001, PAUSED", "false, RUNNING, 86101, ABANDONED"})
  void pinsACommandAndItsStep(boolean resumable, String held, String end, String unfinished) {
    var step =
        TestHandler.<Order, Void>of("Step", (order, ctx) -> Result.ok()).register(registry());
    var command =
        command(
            resumable,
            (order, ctx) -> {
              assertThat(ctx.operationId()).isEqualTo(OPERATION_ID);
              assertRows(new Row(KEY_HASH, TYPED, held, end));
              fresh(step.handle(order, ctx.request(), ctx.step("begin")));
              return Result.conflict();
            });

    failed(command.handle(ORDER, CALLER, KEY), Status.CONFLICT, "CONFLICT");

    assertRows(new Row(KEY_HASH, TYPED, unfinished, ""), new Row(STEP_KEY_HASH, STEP, "OK", ""));
  }

  /** The end of a hold is valid JSON for the output, and must never be taken for one. */
  @ParameterizedTest
  @CsvSource({
    "true, LEASED, 86001, IDEMPOTENCY_IN_FLIGHT",
    "true, LEASED, 86500, runs",
    "true, PAUSED, '', runs",
    "true, RUNNING, 86500, IDEMPOTENCY_ABANDONED",
    "true, ABANDONED, 7, IDEMPOTENCY_ABANDONED",
    "false, RUNNING, 86101, IDEMPOTENCY_IN_FLIGHT",
    "false, RUNNING, 86500, IDEMPOTENCY_ABANDONED",
    "false, LEASED, 86500, IDEMPOTENCY_ABANDONED",
    "false, PAUSED, '', IDEMPOTENCY_ABANDONED",
    "false, ABANDONED, '', IDEMPOTENCY_ABANDONED"
  })
  void readsAnUnfinishedRowAsNoSuccess(boolean resumable, String outcome, String end, String code) {
    var command = command(resumable, (order, ctx) -> Result.ok(null));
    store(new Row(KEY_HASH, TYPED, outcome, end));

    Result<Integer> result = command.handle(ORDER, CALLER, KEY);

    if (code.equals("runs")) {
      assertThat(fresh(result)).isNull();
      assertThat(replayed(command.handle(ORDER, CALLER, KEY))).isNull();
    } else {
      assertThat(result)
          .isInstanceOfSatisfying(Result.Failure.class, f -> assertThat(f.code()).isEqualTo(code));
    }
  }
}
