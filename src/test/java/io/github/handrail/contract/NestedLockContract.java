package io.github.handrail.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.handrail.HandlerOptions;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Op;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.sql.Connection;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** A query is part of its caller's transaction, so the rows that it locks stay locked. */
public interface NestedLockContract {
  @Test
  default void holdsANestedQuerysLockUntilTheCommit(Rig rig) {
    String lock = "select balance from accounts where id = 1 for update";
    Op query =
        rig.handler().options(HandlerOptions.query()).does(ctx -> rig.query(ctx, lock)).register();
    var rivalWasRefused = new AtomicBoolean();
    Executable rival =
        () -> {
          try (Connection other = TestDatabase.driver(rig.db.url()).getConnection()) {
            Sql.strings(other, lock + " nowait");
          }
        };

    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(ctx -> query.call(0).orElseThrow())
            .does(ctx -> rivalWasRefused.set(catchThrowable(rival::execute) != null))
            .call(1);

    rig.assertCommitted(result, 1);
    assertThat(rivalWasRefused).isTrue();
    assertThatCode(rival::execute).doesNotThrowAnyException();
  }
}
