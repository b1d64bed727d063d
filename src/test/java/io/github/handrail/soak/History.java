package io.github.handrail.soak;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.github.handrail.soak.Event.Answer;
import io.github.handrail.soak.Event.Attempt;
import io.github.handrail.soak.Event.Drained;
import io.github.handrail.soak.Event.HookRan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The record, with the look-ups that the checker and the figures need. */
final class History {
  private final List<Event> events;
  private final Map<Long, Attempt> attempts;
  private final Map<Long, Answer> answers;

  /** The attempts at each order, by the order's id. */
  final Map<Long, List<Attempt>> orders;

  /** How often each stamp's hook ran. */
  final Map<String, Long> hooks;

  /** The latest report of each life. */
  final Map<Integer, Drained> drained;

  History(List<Event> events) {
    this.events = events;
    attempts = all(Attempt.class).collect(toMap(Attempt::id, identity()));
    answers = all(Answer.class).collect(toMap(Answer::attempt, identity()));
    orders = all(Attempt.class).collect(groupingBy(attempt -> attempt.order().id()));
    hooks = all(HookRan.class).collect(groupingBy(HookRan::stamp, counting()));
    drained =
        all(Drained.class)
            .collect(toMap(Drained::life, identity(), (a, b) -> a.serial() > b.serial() ? a : b));
  }

  <E extends Event> Stream<E> all(Class<E> type) {
    return events.stream().filter(type::isInstance).map(type::cast);
  }

  Optional<Answer> answerTo(long attempt) {
    return Optional.ofNullable(answers.get(attempt));
  }

  Attempt attemptOf(Answer answer) {
    return attempts.get(answer.attempt());
  }

  /** Tells whether this is a first success, on a node that stayed up long enough for its hooks. */
  boolean hooksAreDue(Answer answer) {
    Drained report = drained.get(attemptOf(answer).life());
    return answer.is(Answer.OK) && report != null && answer.serial() <= report.serial();
  }
}
