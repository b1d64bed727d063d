package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.github.handrail.Registry;
import io.github.handrail.Status;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A JSON call's fingerprint is that of the body as sent. */
class BodyFingerprintTest {
  /** Reads nothing of the body, and is never the same twice. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Open(UUID id) {
    Open {
      id = id == null ? UUID.randomUUID() : id;
    }
  }

  private static final List<String> TEXTS = List.of("", "1", "a", "A", "\u00e9", "e\u0301", "null");
  private static final List<String> NUMBERS =
      List.of("0", "1", "-1", "10", "0.1", "1.5", "15", "9007199254740992", "9007199254740993");

  @AutoClose private final Keyed keyed = new Keyed(Registry.builder());

  @BeforeEach
  void register() {
    keyed.registry.register(new Echo<Open>() {});
  }

  private String stored(String json) {
    fresh(keyed.send(json, "k"));
    return keyed.take("lower(rawtohex(fingerprint))");
  }

  // The hash was computed from docs/stored-format.md alone. Never edit it.
  @Test
  void followsTheDocumentedEncoding() {
    assertThat(stored("{'b':[1.50,-0.0,600,-2E+3,null,true,'\u00e9',[],{}],'a':''}"))
        .isEqualTo("1556df9bffa16f69291670f3cfc98548342916dfd8183ddeefe6901886766573");
  }

  @Test
  void replaysTheSameBytesWhateverTheClassFillsIn() {
    Object first = fresh(keyed.send("{'name':'a'}", "k"));

    assertThat(replayed(keyed.send("\uFEFF{ 'name' : 'a' }", "k"))).isEqualTo(first);
    failed(keyed.send("{'name':'b'}", "k"), Status.UNPROCESSABLE);
  }

  @Test
  void comparesHugeExponentsWithoutSpellingThemOut() {
    assertThat(stored("{'a':10e99999999999999999998}"))
        .isEqualTo(stored("{'a':1e99999999999999999999}"))
        .isNotEqualTo(stored("{'a':1e99999999999999999998}"));
  }

  @Test
  void givesRandomBodiesOneFingerprintExactlyWhenTheirValuesAreEqual() {
    Random random = new Random(13);
    Map<Object, String> byValue = new HashMap<>();

    for (int i = 0; i < 600; i++) {
      Object body = Collections.singletonMap("v", value(random, 3));
      String fingerprint = stored(spell(body, random));
      assertThat(stored(spell(body, random))).as("%s", body).isEqualTo(fingerprint);
      assertThat(byValue.computeIfAbsent(body, any -> fingerprint)).isEqualTo(fingerprint);
    }

    assertThat(byValue.values()).hasSizeGreaterThan(200).doesNotHaveDuplicates();
  }

  private static Object value(Random random, int depth) {
    return switch (random.nextInt(depth == 0 ? 3 : 7)) {
      case 0 -> random.nextBoolean() ? null : Boolean.valueOf(random.nextBoolean());
      case 1 -> TEXTS.get(random.nextInt(TEXTS.size()));
      case 2 -> new BigDecimal(NUMBERS.get(random.nextInt(NUMBERS.size())));
      case 3, 4 ->
          Stream.generate(() -> value(random, depth - 1)).limit(random.nextInt(4)).toList();
      default -> {
        Map<String, Object> members = new HashMap<>();
        for (int left = random.nextInt(4); left > 0; left--) {
          members.put(TEXTS.get(random.nextInt(TEXTS.size())), value(random, depth - 1));
        }
        yield members;
      }
    };
  }

  /** Picks the spacing, the order of members, the escapes and the form of each number. */
  private static String spell(Object value, Random random) {
    String comma = random.nextBoolean() ? "," : " ,\r\n\t";
    if (value instanceof Map<?, ?> map) {
      List<String> members = new ArrayList<>();
      map.forEach((name, member) -> members.add(spell(name, random) + ":" + spell(member, random)));
      Collections.shuffle(members, random);
      return "{" + String.join(comma, members) + "}";
    } else if (value instanceof List<?> list) {
      return list.stream().map(e -> spell(e, random)).collect(Collectors.joining(comma, "[", "]"));
    } else if (value instanceof String text) {
      return text.chars()
          .mapToObj(c -> random.nextBoolean() ? Character.toString(c) : "\\u%04x".formatted(c))
          .collect(Collectors.joining("", "'", "'"));
    } else if (value instanceof BigDecimal number) {
      int exponent = random.nextInt(7) - 3;
      BigDecimal mantissa = number.movePointLeft(exponent);
      return mantissa.setScale(mantissa.scale() + random.nextInt(3)).toPlainString()
          + (exponent == 0 ? "" : (random.nextBoolean() ? "e%d" : "E%+03d").formatted(exponent));
    }
    return String.valueOf(value);
  }
}
