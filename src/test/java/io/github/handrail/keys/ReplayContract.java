package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.handrail.CallOptions;
import io.github.handrail.Cancellation;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.Status;
import io.github.handrail.keys.PlaceOrder.Order;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.Database;
import io.github.handrail.support.Faults;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** One caller who sends a key again. */
abstract class ReplayContract extends Shop {
  ReplayContract(TestDatabase.Source source) {
    super(source);
  }

  @Test
  void answersARepeatWithTheFirstResult() {
    PlaceOrder placeOrder = placeOrder();
    Order order = ORDER;
    RequestContext request = ALICE;

    CallOptions call = CallOptions.defaults().withIdempotencyKey("7c1e-checkout");
    Result<Ticket> first = placeOrder.handle(order, request, call);
    Result<Ticket> repeat = placeOrder.handle(order, request, call);

    assertThat(replayed(repeat)).isEqualTo(fresh(first));
    assertThat(repeat.status()).isEqualTo(Status.CREATED);
    assertWrittenAndHooked(1);
  }

  @Test
  void replaysInAnotherRegistryThroughItsInterceptorsButWithoutExecuting() {
    Ticket first = fresh(send(placeOrder()));
    var intercepted = new AtomicInteger();
    var meters = new SimpleMeterRegistry();
    Registry other =
        registry(
            builder ->
                builder
                    .meterRegistry(meters)
                    .interceptor(
                        call -> {
                          intercepted.incrementAndGet();
                          return call.proceed();
                        }));
    PlaceOrder handler = placeOrder(other);

    Result<Ticket> repeat = handler.handle(ORDER, user("alice").traceId("retry").build(), KEY);

    assertThat(replayed(repeat)).isEqualTo(first);
    assertThat(repeat.traceId()).isEqualTo("retry");
    assertThat(intercepted).hasValue(1);
    assertThat(handler.runs).hasValue(0);
    assertThat(meters.get("handrail.handler.replayed").counter().count()).isEqualTo(1);
  }

  @Test
  void replaysOnASingleConnectionWithAutoCommitOff() {
    PlaceOrder handler = placeOrder(registry(builder -> builder.dataSource(db.pool(1, false))));

    Ticket first = fresh(send(handler));

    assertThat(replayed(send(handler))).isEqualTo(first);
    assertWrittenAndHooked(1);
  }

  @Test
  void refusesTheSameKeyWithAnotherInputAndKeepsTheFirstAnswer() {
    PlaceOrder handler = placeOrder();
    Ticket first = fresh(send(handler));

    var reuse =
        failed(
            handler.handle(new Order(2), ALICE, KEY),
            Status.UNPROCESSABLE,
            "IDEMPOTENCY_KEY_REUSED");

    assertThat(reuse.retryable()).isFalse();
    assertThat(replayed(send(handler))).isEqualTo(first);
    assertWrittenAndHooked(1);
  }

  @Test
  void checksScopesBeforeReplaying() {
    PlaceOrder handler =
        placeOrder(
            registry(), HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("orders")));
    fresh(handler.handle(ORDER, user("alice").scopes("orders").build(), KEY));

    failed(send(handler), Status.FORBIDDEN);
  }

  @Test
  void storesNoFailureSoThatACorrectedRetryRuns() {
    PlaceOrder handler = placeOrder();
    handler.next(success -> Result.conflict());
    handler.next(
        success -> {
          throw new IllegalStateException();
        });

    failed(send(handler), Status.CONFLICT);
    failed(send(handler), Status.UNHANDLED_EXCEPTION);
    assertNothingKept();

    fresh(handler.handle(new Order(2), ALICE, KEY));
    assertWrittenAndHooked(1);
  }

  @Test
  void freesTheKeyOfACallThatWasCanceledBeforeItsCommit() {
    PlaceOrder handler = placeOrder();
    Cancellation cancellation = Cancellation.create();
    handler.next(
        success -> {
          cancellation.cancel();
          return success;
        });

    failed(handler.handle(ORDER, ALICE, KEY.withCancellation(cancellation)), Status.CANCELED);

    assertNothingKept();
    fresh(send(handler));
  }

  @Test
  void claimsTheKeyAfreshForEachConflictRetry() {
    PlaceOrder handler = placeOrder(registry(), HandlerOptions.mutation().withConflictRetries(1));
    handler.next(
        success -> {
          throw new SQLException("serialization failure", "40001");
        });

    Ticket ticket = fresh(send(handler));

    assertThat(handler.runs).hasValue(2);
    assertThat(replayed(send(handler))).isEqualTo(ticket);
    assertWrittenAndHooked(1);
  }

  @Test
  void doesNotTakeTheHandlersOwnUniqueViolationForADuplicateKey() {
    db.execute("create unique index one_each on orders (id)", "insert into orders values (1)");

    failed(send(placeOrder()), Status.CONFLICT, "UNIQUE_VIOLATION");

    assertThat(db.count("handrail_idempotency")).isZero();
  }

  @Test
  void runsEveryCallWhoseKeyIsNull() {
    PlaceOrder handler = placeOrder();

    fresh(handler.handle(ORDER, ALICE, key(null)));
    fresh(handler.handle(ORDER, ALICE, key(null)));

    assertWrittenAndHooked(2);
    assertThat(db.count("handrail_idempotency")).isZero();
  }

  @Test
  void refusesACallWithoutARequiredKey() {
    PlaceOrder handler =
        placeOrder(registry(), HandlerOptions.mutation().withIdempotencyKeyRequired(true));

    assertThat(failed(handler.handle(ORDER, ALICE), Status.VALIDATION_FAILED).message())
        .contains("key");
    assertThat(handler.runs).hasValue(0);
    fresh(send(handler));
  }

  @Test
  void refusesAKeyWhileIdempotencyIsOff() {
    PlaceOrder handler = placeOrder(open(Registry.builder().dataSource(db.pool())));

    assertThat(failed(send(handler), Status.UNHANDLED_EXCEPTION).message())
        .containsIgnoringCase("idempotency");
    assertThat(handler.runs).hasValue(0);
  }

  @Test
  void refusesAKeyOnANestedCall() {
    PlaceOrder handler = placeOrder();
    handler.next(success -> send(handler));

    assertThat(failed(handler.handle(ORDER, ALICE), Status.UNHANDLED_EXCEPTION).message())
        .contains("key");
    assertNothingKept();
  }

  @Test
  void settlesACommitThatThrewByLookingAtTheKey() {
    var faults = new Faults();
    PlaceOrder handler =
        placeOrder(registry(builder -> builder.dataSource(faults.wrap(db.pool()))));

    faults.before(
        Faults.commitAloneOrWithWrites(), Faults.raise(new SQLException("lost", "08006")));
    failed(send(handler), Status.SERVICE_UNAVAILABLE, "DB_UNAVAILABLE");
    assertNothingKept();

    faults.after(Faults.commitAloneOrWithWrites(), Faults.raise(new SQLException("lost", "08006")));
    fresh(send(handler));
    assertThat(faults.isSpent()).isTrue();
    assertWrittenAndHooked(1);
  }

  @Test
  void reportsNoFailureForALostCommitWhoseKeyMayHaveBeenPurgedSince() {
    var faults = new Faults();
    IdempotencyOptions brief = PATIENT.withRetention(Duration.ofNanos(1));
    PlaceOrder handler =
        placeOrder(
            registry(builder -> builder.dataSource(faults.wrap(db.pool())).idempotency(brief)));
    faults.after(
        Faults.commitAloneOrWithWrites(),
        () -> {
          db.execute("delete from handrail_idempotency");
          throw new SQLException("lost", "08006");
        });

    assertThat(failed(send(handler), Status.OUTCOME_UNKNOWN).retryable()).isFalse();
    assertThat(db.count("orders")).isEqualTo(1);
  }

  @Test
  void replaysAnotherCallThatTookTheKeyOfItsLostCommit() {
    var faults = new Faults();
    PlaceOrder handler =
        placeOrder(registry(builder -> builder.dataSource(faults.wrap(db.pool()))));
    PlaceOrder other = placeOrder();
    faults.before(
        Faults.commitAloneOrWithWrites(),
        () -> {
          faults.before(
              Faults.method("DataSource.getConnection"),
              () -> fresh(join(inBackground(() -> send(other)))));
          throw new SQLException("lost", "08006");
        });

    Ticket ticket = replayed(send(handler));

    assertThat(other.runs).hasValue(1);
    assertThat(hooked()).containsExactly(ticket);
    assertWrittenAndHooked(1);
  }

  @Test
  void replaysOnlyOnceAWriteToTheRowHasCommitted() {
    var faults = new Faults();
    fresh(send(placeOrder()));
    PlaceOrder other = placeOrder(registry(builder -> builder.dataSource(faults.wrap(db.pool()))));
    long expiry = db.longs("select expires_at from handrail_idempotency").get(0);
    faults.before(
        Faults.commitAloneOrWithWrites(), Faults.raise(new SQLException("lost", "08006")));

    replayed(send(other));

    assertThat(faults.isSpent()).isTrue();
    assertThat(db.longs("select expires_at from handrail_idempotency")).containsExactly(expiry + 1);
  }

  @Test
  void replaysAfterAnInterceptorHasCalledAProcedure() {
    assumeTrue(db.kind() == Database.H2 || db.kind().isMySqlFamily());
    boolean h2 = db.kind() == Database.H2;
    db.execute(
        h2 ? "create alias probe for 'java.lang.Math.random'" : "create procedure probe() do 1");
    Interceptor probe =
        call -> {
          Sql.update(call.context().connection(), "call probe()");
          return call.proceed();
        };
    PlaceOrder handler = placeOrder(registry(builder -> builder.interceptor(probe)));

    assertThat(fresh(send(handler))).isEqualTo(replayed(send(handler)));
  }
}
