package io.github.handrail.json;

import io.github.handrail.Status;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Seeded random inputs. The {@code content} seed decides what a value is; the {@code form} seed
 * decides only what must not matter: collection classes and the order of insertion.
 */
final class Samples {
  record Deposit(Object amount, Object memo) {}

  /** Has the same JSON as a {@link Deposit}. */
  record Withdrawal(Object amount, Object memo) {}

  /** Few and alike, so that a sloppy encoding would confuse them. */
  private static final List<Object> ATOMS =
      List.of(
          "",
          "1",
          "a",
          "b",
          "ab",
          ".",
          "N",
          "\0",
          "\uD800",
          "\uD801",
          "?",
          1,
          1L,
          (short) 1,
          (byte) 1,
          '1',
          1.0,
          1.0f,
          0.0,
          -0.0,
          true,
          BigInteger.ONE,
          BigDecimal.ONE,
          new BigDecimal("1.0"),
          Status.OK,
          "OK",
          new UUID(0, 1),
          Instant.EPOCH,
          Duration.ZERO,
          Optional.empty());

  private final Random content;
  private final Random form;

  Samples(long contentSeed, long formSeed) {
    content = new Random(contentSeed);
    form = new Random(formSeed);
  }

  Object next() {
    return value(3);
  }

  /** A sample with null in place of each empty field, which in format 2 is the same. */
  static Object withoutEmptyFields(Object sample) {
    if (sample instanceof Deposit deposit) {
      return new Deposit(field(deposit.amount), field(deposit.memo));
    } else if (sample instanceof Withdrawal withdrawal) {
      return new Withdrawal(field(withdrawal.amount), field(withdrawal.memo));
    } else if (sample instanceof Optional<?> optional) {
      return optional.map(Samples::withoutEmptyFields);
    } else if (sample instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new LinkedHashMap<>(map);
      copy.replaceAll((key, value) -> withoutEmptyFields(value));
      return copy;
    } else if (sample instanceof Collection<?> elements) {
      List<Object> copy = elements.stream().map(Samples::withoutEmptyFields).toList();
      return sample instanceof Set ? Set.copyOf(copy) : copy;
    }
    return sample;
  }

  private static Object field(Object value) {
    List<Object> empties = Arrays.asList("", Optional.empty(), List.of(), Set.of(), Map.of());
    return empties.contains(value) ? null : withoutEmptyFields(value);
  }

  private Object value(int depth) {
    return switch (depth == 0 ? 0 : content.nextInt(7)) {
      case 0 -> ATOMS.get(content.nextInt(ATOMS.size()));
      case 1 -> new Deposit(maybe(depth), maybe(depth));
      case 2 -> new Withdrawal(maybe(depth), maybe(depth));
      case 3 -> Optional.of(value(depth - 1));
      case 4 -> list(depth);
      case 5 -> set(depth);
      default -> map(depth);
    };
  }

  private Object maybe(int depth) {
    return content.nextInt(4) == 0 ? null : value(depth - 1);
  }

  private List<Object> list(int depth) {
    List<Object> list = Stream.generate(() -> maybe(depth)).limit(content.nextInt(4)).toList();
    return form.nextBoolean() ? list : new ArrayList<>(list);
  }

  private Set<Object> set(int depth) {
    List<Object> members =
        shuffled(Stream.generate(() -> value(depth - 1)).limit(content.nextInt(4)).toList());
    // The order of Set.copyOf and Map.copyOf changes with every start of the JVM.
    return form.nextBoolean() ? Set.copyOf(members) : new LinkedHashSet<>(members);
  }

  private Map<Object, Object> map(int depth) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    for (int left = content.nextInt(4); left > 0; left--) {
      entries.put(value(0), value(depth - 1));
    }
    Map<Object, Object> reordered = new LinkedHashMap<>();
    shuffled(entries.keySet()).forEach(key -> reordered.put(key, entries.get(key)));
    return form.nextBoolean() ? Map.copyOf(entries) : reordered;
  }

  private List<Object> shuffled(Collection<Object> values) {
    List<Object> copy = new ArrayList<>(values);
    Collections.shuffle(copy, form);
    return copy;
  }
}
