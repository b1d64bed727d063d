package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.keys.PlaceOrder.Order;
import io.github.handrail.keys.PlaceOrder.Ticket;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whose key it is, and which keys are the same. */
abstract class ScopingContract extends Shop {
  ScopingContract(TestDatabase.Source source) {
    super(source);
  }

  @Test
  void neverGivesOneCallerTheStoredAnswerOfAnother() {
    PlaceOrder handler = placeOrder();
    List<RequestContext> callers =
        Stream.of(
                user("alice"),
                user("bob"),
                user("Alice"),
                user("alice").org("acme", null, null),
                user("alice").org("acme", "team", null),
                user("alice").org("globex", null, null),
                user("alice").org("null", null, null),
                user("acme").org("alice", null, null),
                user("ealice").org("acm", null, null),
                user("alice").impersonation("support", "acme", null),
                user("alice").impersonation("support", "sam", null))
            .map(RequestContext.Builder::build)
            .toList();

    assertKeptApart(callers, caller -> handler.handle(ORDER, caller, KEY));
  }

  @Test
  void keepsTheKeysOfTwoHandlersApart() {
    PlaceOrder other =
        registry()
            .register(
                new PlaceOrder.Hooked(HandlerOptions.mutation()) {
                  @Override
                  protected String name() {
                    return "PlaceRushOrder";
                  }
                });

    assertKeptApart(List.of(placeOrder(), other), Shop::send);
  }

  @Test
  void keepsKeysApartThatACollationOrACharsetWouldMerge() {
    PlaceOrder handler = placeOrder();
    List<String> keys =
        List.of(
            "abc",
            "ABC",
            "abc ",
            " abc",
            "abc\0",
            "e",
            "\u00e9",
            "e\u0301",
            "\uD83D\uDE00",
            "\uD83D\uDE01",
            "\uD800",
            "\uD801",
            "?",
            "\uFFFD",
            "'; drop table orders; --",
            "k".repeat(254) + "a",
            "k".repeat(254) + "b");

    assertKeptApart(keys, key -> handler.handle(ORDER, ALICE, key(key)));
  }

  @Test
  void replaysForACallerWhoseRoleAndScopesHaveChanged() {
    PlaceOrder handler = placeOrder();
    RequestContext before = user("alice").org("acme", "shop", "clerk").build();
    RequestContext after = user("alice").org("acme", "shop", "owner").scopes("more").build();

    Ticket first = fresh(handler.handle(ORDER, before, KEY));

    assertThat(replayed(handler.handle(ORDER, after, KEY))).isEqualTo(first);
  }

  @Test
  void refusesBlankAndOverlongKeys() {
    PlaceOrder handler = placeOrder();

    for (String key : List.of("", " \t", "k".repeat(256))) {
      failed(handler.handle(ORDER, ALICE, key(key)), Status.VALIDATION_FAILED);
    }

    assertNothingKept();
  }

  @Test
  void refusesAKeyWithoutAUser() {
    Result<Ticket> result = placeOrder().handle(ORDER, RequestContext.anonymous(), KEY);

    assertThat(failed(result, Status.VALIDATION_FAILED).message()).containsIgnoringCase("user");
    assertNothingKept();
  }

  @Test
  void ignoresAKeyOnAQueryEvenABadOneWithIdempotencyOff() {
    var runs = new AtomicInteger();
    var query =
        TestHandler.<Order, Integer>of("Count", (order, ctx) -> Result.ok(runs.incrementAndGet()))
            .options(HandlerOptions.query());

    for (Registry registry : List.of(registry(), open(Registry.builder()))) {
      var count = query.register(registry);
      fresh(count.handle(ORDER, ALICE, KEY));
      fresh(count.handle(ORDER, ALICE, KEY));
      fresh(count.handle(ORDER, RequestContext.anonymous(), key(" ")));
    }

    assertThat(runs).hasValue(6);
    assertNothingKept();
  }

  private <T> void assertKeptApart(List<T> variants, Function<T, Result<Ticket>> call) {
    List<Ticket> firsts = variants.stream().map(variant -> fresh(call.apply(variant))).toList();
    List<Ticket> repeats = variants.stream().map(variant -> replayed(call.apply(variant))).toList();

    assertThat(repeats).isEqualTo(firsts);
    assertThat(db.count("orders")).isEqualTo(variants.size());
  }
}
