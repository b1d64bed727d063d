package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.REQUEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.Result;
import io.github.handrail.contract.NestingModelContract.Node;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.ConnectionCallback;

/** Random trees of handlers in a Spring transaction leave what the nesting model predicts. */
interface JoinModelContract extends JoinContract {
  @Test
  default void matchesTheModelOnRandomTreesInAnOwnersTransaction(Rig rig) {
    BaseHandler<Node, Void> handler = NestingModelContract.treeHandler(rig);
    ConnectionCallback<Void> silentRollback =
        connection -> {
          connection.rollback();
          return null;
        };
    var random = new Random(5);
    int survivors = 0;

    for (int round = 0; round < 60; round++) {
      var ids = new AtomicInteger();
      List<Integer> expected = new ArrayList<>();
      asOwner(
          status -> {
            for (int call = 0; call < 3; call++) {
              Node tree = Node.random(random, ids, 2);
              Result<Void> result = handler.handle(tree, REQUEST);
              assertThat(result.<String>fold(value -> null, Result.Failure::code))
                  .as("%s", tree)
                  .isEqualTo(tree.predict(expected));
              if (random.nextInt(8) == 0) {
                spring().jdbc.execute(silentRollback);
                expected.clear();
              }
            }
            if (random.nextInt(4) == 0) {
              status.setRollbackOnly();
              expected.clear();
            }
          });

      Collections.sort(expected);
      assertThat(rig.rows()).as("rows of round %d", round).isEqualTo(expected);
      assertThat(rig.hooks()).as("hooks of round %d", round).isEqualTo(expected);
      survivors += expected.size();
      rig.clear();
    }
    assertThat(survivors).isGreaterThan(50);
  }
}
