package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.github.handrail.Result;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** When MariaDB streams a result, a statement's error waits behind the rows that it has sent. */
public interface MariaDbContract {
  static Stream<Named<ThrowingConsumer<ResultSet>>> waysToDropRows() {
    return Stream.of(
        named("leaving them open", rows -> {}),
        named("closing them", ResultSet::close),
        named("closing the statement", rows -> rows.getStatement().close()),
        named("running it again", rows -> rows.getStatement().execute("select 1")),
        named("asking for more results", rows -> rows.getStatement().getMoreResults()),
        named(
            "asking the server",
            rows -> rows.getStatement().getConnection().getMetaData().getCatalogs()));
  }

  @ParameterizedTest
  @MethodSource("waysToDropRows")
  default void rollsBackWhenAWriteFailsBehindRowsThatWereNotRead(
      ThrowingConsumer<ResultSet> drop, Rig rig) {
    Result<Void> result =
        rig.handler()
            .insertsId()
            .does(
                ctx -> {
                  Statement statement = ctx.connection().createStatement();
                  statement.setFetchSize(1);
                  ResultSet rows =
                      statement.executeQuery(
                          "insert into items values (2), (3), (4), (1) returning id");
                  assertThat(rows.next()).isTrue();
                  swallow(() -> drop.accept(rows));
                })
            .call(1);

    rig.assertRolledBack(result, "UNIQUE_VIOLATION");
  }
}
