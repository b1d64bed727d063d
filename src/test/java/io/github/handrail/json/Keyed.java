package io.github.handrail.json;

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

  @Override
  public void close() {
    registry.close();
    db.close();
  }
}
