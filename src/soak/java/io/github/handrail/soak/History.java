package io.github.handrail.soak;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.github.handrail.soak.Event.Answer;
import io.github.handrail.soak.Event.Attempt;
import io.github.handrail.soak.Event.Charged;
import io.github.handrail.soak.Event.Drained;
import io.github.handrail.soak.Event.HookRan;
import io.github.handrail.soak.Event.Promoted;
import io.github.handrail.soak.Event.Silence;
import io.github.handrail.soak.Event.Stop;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

  /** The calls to the card processor, by the order's id. */
  final Map<Long, List<Charged>> charges;

  /** The latest report of each life. */
  final Map<Integer, Drained> drained;

  History(List<Event> events) {
    this.events = events;
    attempts = all(Attempt.class).collect(toMap(Attempt::id, identity()));
    answers = all(Answer.class).collect(toMap(Answer::attempt, identity()));
    orders = all(Attempt.class).collect(groupingBy(attempt -> attempt.order().id()));
    hooks = all(HookRan.class).collect(groupingBy(HookRan::stamp, counting()));
    charges = all(Charged.class).collect(groupingBy(Charged::order));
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

  List<Answer> successes(List<Attempt> sent) {
    return sent.stream()
        .flatMap(attempt -> answerTo(attempt.id()).stream())
        .filter(Answer::succeeded)
        .toList();
  }

  /** The definite answers to mutations that were sent again after a success and then a failover. */
  List<Answer> repeatsAcrossFailover() {
    Set<Long> acknowledged = new HashSet<>();
    Set<Long> beforeFailover = new HashSet<>();
    List<Answer> repeats = new ArrayList<>();
    for (Event event : events) {
      if (event instanceof Answer answer && answer.succeeded()) {
        acknowledged.add(attemptOf(answer).order().id());
      } else if (event instanceof Promoted) {
        beforeFailover.addAll(acknowledged);
        acknowledged.clear();
      } else if (event instanceof Attempt sent
          && sent.order().kind() != Order.Kind.PAYMENT
          && beforeFailover.contains(sent.order().id())) {
        answerTo(sent.id()).filter(Answer::definite).ifPresent(repeats::add);
      }
    }
    return repeats;
  }

  /** Counts the calls that ran into their timeout and returned while their network was silent. */
  long timeoutsInSilence() {
    long count = 0;
    int silentLife = -1;
    for (Event event : events) {
      if (event instanceof Silence silence) {
        silentLife = silence.begins() ? silence.life() : -1;
      } else if (event instanceof Answer answer) {
        Attempt sent = attemptOf(answer);
        if (sent.life() == silentLife
            && sent.stop() == Stop.TIMEOUT
            && answer.millis() >= sent.stopMillis()) {
          count++;
        }
      }
    }
    return count;
  }

  /** Tells whether this is a first success, on a node that stayed up long enough for its hooks. */
  boolean hooksAreDue(Answer answer) {
    Drained report = drained.get(attemptOf(answer).life());
    return answer.is(Answer.OK) && report != null && answer.serial() <= report.serial();
  }
}
