package io.github.handrail.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.Handler;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestDatabase;

/** A registry with idempotency on, over an H2 database of its own. */
final class Keyed implements AutoCloseable {
  final TestDatabase db = Database.H2.open();
  final Registry registry;

  Keyed(Registry.Builder builder) {
    registry =
        builder
            .dataSource(db.pool())
            .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
            .build();
  }

  <I, O> Result<O> call(Handler<I, O> handler, I input, String key) {
    return handler.handle(
        input,
        RequestContext.builder().userId("u1").build(),
        CallOptions.defaults().withIdempotencyKey(key));
  }

  /** Sends JSON, written with single quotes, to the registry's echo. */
  Result<?> send(String json, String key) {
    return registry.dispatchJson(
        "Echo",
        json.replace('\'', '"').getBytes(UTF_8),
        RequestContext.builder().userId("u1").build(),
        CallOptions.defaults().withIdempotencyKey(key));
  }

  /** Calls a handler in a registry of its own on the same database, as a later release would. */
  <O> Result<O> deploy(BaseHandler<String, O> handler) {
    try (Registry release =
        Registry.builder()
            .dataSource(db.pool())
            .idempotency(IdempotencyOptions.defaults())
            .build()) {
      return call(release.register(handler), "input", "k");
    }
  }

  /** A column of the table's only row, which is then deleted. */
  String take(String column) {
    String value = db.strings("select " + column + " from handrail_idempotency").get(0);
    db.execute("delete from handrail_idempotency");
    return value;
  }

  @Override
  public void close() {
    registry.close();
    db.close();
  }
}
