package io.github.handrail.contract;

import static io.github.handrail.contract.Rig.DUPLICATE;
import static io.github.handrail.contract.Rig.REQUEST;
import static io.github.handrail.contract.Rig.swallow;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Result;
import io.github.handrail.contract.Rig.Work;
import io.github.handrail.support.TestHandler;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random trees of nested handlers leave the rows and hooks that a simple model predicts. */
public interface NestingModelContract {
  /** How a handler ends, after it has inserted its row and called its children. */
  enum Ending {
    SUCCEED(null),
    RECOVER_THROUGH_A_SAVEPOINT(null),
    RETURN_A_FAILURE("CONFLICT"),
    THROW("UNHANDLED_EXCEPTION"),
    BREAK_A_CONSTRAINT("UNIQUE_VIOLATION"),
    SWALLOW_AN_ERROR("UNIQUE_VIOLATION");

    private final String code;

    Ending(String code) {
      this.code = code;
    }
  }

  /** What a handler's caller does about it. */
  enum Link {
    IGNORE,
    PASS_UP,
    OR_THROW,
    UNDO
  }

  /** One handler call. */
  record Node(int id, boolean queues, Link link, Ending ending, List<Node> children) {
    static Node random(Random random, AtomicInteger ids, int depth) {
      Ending ending = random.nextBoolean() ? Ending.SUCCEED : pick(random, Ending.values());
      List<Node> children =
          Stream.generate(() -> random(random, ids, depth - 1))
              .limit(depth == 0 ? 0 : random.nextInt(4))
              .toList();
      return new Node(
          ids.incrementAndGet(),
          random.nextBoolean(),
          pick(random, Link.values()),
          ending,
          children);
    }

    private static <T> T pick(Random random, T[] values) {
      return values[random.nextInt(values.length)];
    }

    /** The model: adds the ids that survive this call, and returns its failure's code or null. */
    String predict(List<Integer> survivors) {
      List<Integer> mine = new ArrayList<>(List.of(id));
      for (Node child : children) {
        String code = child.predict(child.link == Link.UNDO ? new ArrayList<>() : mine);
        if (code != null && (child.link == Link.PASS_UP || child.link == Link.OR_THROW)) {
          return code;
        }
      }
      if (ending.code == null) {
        survivors.addAll(mine);
      }
      return ending.code;
    }
  }

  @Test
  default void matchesTheModelOnRandomTreesOfHandlers(Rig rig) {
    BaseHandler<Node, Void> handler = treeHandler(rig);
    var random = new Random(3);
    int nestedSurvivors = 0;

    for (int i = 0; i < 200; i++) {
      Node tree = Node.random(random, new AtomicInteger(), 3);
      List<Integer> expected = new ArrayList<>();
      String code = tree.predict(expected);
      Collections.sort(expected);

      Result<Void> result = handler.handle(tree, REQUEST);

      assertThat(result.<String>fold(value -> null, Result.Failure::code))
          .as("%s", tree)
          .isEqualTo(code);
      assertThat(rig.rows()).as("rows of %s", tree).isEqualTo(expected);
      assertThat(rig.hooks()).as("hooks of %s", tree).isEqualTo(expected);
      nestedSurvivors += Math.max(0, expected.size() - 1);
      rig.clear();
    }
    assertThat(nestedSurvivors).isGreaterThan(50);
  }

  /** Registers the handler that does what a {@link Node} says. */
  static BaseHandler<Node, Void> treeHandler(Rig rig) {
    var self = new AtomicReference<BaseHandler<Node, Void>>();
    self.set(
        TestHandler.<Node, Void>of("tree", (node, ctx) -> execute(rig, self.get(), node, ctx))
            .afterCommit((receipt, ctx) -> rig.recordHook(receipt.input().id()))
            .register(rig.registry()));
    return self.get();
  }

  @SuppressWarnings("CheckReturnValue") // Called for its effects.
  private static Result<Void> execute(
      Rig rig, BaseHandler<Node, Void> self, Node node, HandlerContext ctx) throws Exception {
    if (node.queues()) {
      ctx.queueWrite("insert into items values (?)", node.id());
    } else {
      rig.insert(ctx, node.id());
    }
    for (Node child : node.children()) {
      switch (child.link()) {
        case IGNORE -> self.handle(child, REQUEST);
        case PASS_UP -> self.handle(child, REQUEST).orElseThrow();
        case OR_THROW -> self.handleOrThrow(child, REQUEST);
        case UNDO -> undo(ctx, c -> self.handle(child, REQUEST));
      }
    }
    switch (node.ending()) {
      case RECOVER_THROUGH_A_SAVEPOINT -> undo(ctx, c -> rig.update(c, DUPLICATE));
      case THROW -> throw new IOException();
      case BREAK_A_CONSTRAINT -> rig.update(ctx, DUPLICATE);
      case SWALLOW_AN_ERROR -> swallow(() -> rig.update(ctx, DUPLICATE));
      case SUCCEED, RETURN_A_FAILURE -> {}
    }
    return node.ending() == Ending.RETURN_A_FAILURE ? Result.conflict() : Result.ok();
  }

  private static void undo(HandlerContext ctx, Work work) throws SQLException {
    Savepoint savepoint = ctx.connection().setSavepoint();
    swallow(() -> work.run(ctx));
    ctx.connection().rollback(savepoint);
  }
}
