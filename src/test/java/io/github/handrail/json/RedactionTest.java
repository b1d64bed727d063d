package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.fresh;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import ch.qos.logback.classic.Level;
import io.github.handrail.CallOptions;
import io.github.handrail.RedactData;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Status;
import io.github.handrail.support.Logs;
import java.time.LocalDate;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;

/** What {@code withLogInput} writes. Every secret here is {@code s3cret}. */
@SuppressWarnings({"UnusedVariable", "FieldCanBeStatic"}) // The fields are read by reflection.
class RedactionTest {
  private static final String SECRET = "s3cret";

  record Login(String user, @RedactData String password) {}

  @RedactData
  record Card(String number) {}

  @RedactData
  interface Sensitive {}

  record Token(String value) implements Sensitive {}

  interface HasPin {
    @RedactData
    String pin();
  }

  record Phone(String pin) implements HasPin {}

  static class Account {
    @RedactData private final String password = SECRET;
    private final String apiKey = SECRET;

    @RedactData
    String getApiKey() {
      return apiKey;
    }
  }

  static final class Admin extends Account {
    @Override
    String getApiKey() {
      return "overridden without the marker";
    }

    @Override
    public String toString() {
      return SECRET;
    }
  }

  static final class Computed {
    private final String raw = SECRET;

    @RedactData
    String getPassword() {
      return raw.strip();
    }
  }

  static final class Secrets extends AbstractList<String> {
    @RedactData private final List<String> items = List.of(SECRET);

    @Override
    public String get(int index) {
      return items.get(index);
    }

    @Override
    public int size() {
      return items.size();
    }
  }

  static Stream<Arguments> inputs() {
    var login = new Login("ann", SECRET);
    String shown = "Login{password=[REDACTED], user=\"ann\"}";
    return Stream.of(
        arguments(login, shown),
        arguments(new Card(SECRET), "[REDACTED]"),
        arguments(new Token(SECRET), "[REDACTED]"),
        arguments(new Phone(SECRET), "Phone{pin=[REDACTED]}"),
        arguments(new Admin(), "Admin{apiKey=[REDACTED], password=[REDACTED]}"),
        arguments(new Computed(), "[REDACTED]"),
        arguments(new Secrets(), "[REDACTED]"),
        arguments(List.of(Optional.of(Set.of(login))), "[[" + shown + "]]"),
        arguments(Map.of(new Card(SECRET), new Login[] {login}), "{[REDACTED]=[" + shown + "]}"),
        arguments(
            JsonMapper.shared().createObjectNode().putPOJO("a", login), "{\"a\"=" + shown + "}"),
        arguments(List.of(SECRET.toCharArray(), SECRET.getBytes(UTF_8)), "[char[6], byte[6]]"),
        arguments(new AtomicReference<>(login), "<java.util.concurrent.atomic.AtomicReference>"),
        arguments(new IllegalStateException(SECRET), "<java.lang.IllegalStateException>"),
        arguments(List.of(1, LocalDate.of(2031, 1, 2), Status.OK), "[1, 2031-01-02, OK]"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("inputs")
  void hidesWhatIsMarkedAndShowsTheRest(Object input, String expected) {
    assertThat(logged(input)).contains(expected).doesNotContain(SECRET);
  }

  @Test
  void keepsAnInputOnOneLine() {
    assertThat(logged("a\r\nERROR \"b\u2028")).contains("\"a\\u000d\\u000aERROR \\\"b\\u2028\"");
  }

  @Test
  void survivesACycle() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(Optional.of(cycle));

    assertThat(logged(cycle)).contains("[<cycle>]");
  }

  @Test
  void boundsAHugeInput() {
    Object huge = "x".repeat(1_000_000);
    for (int level = 0; level < 10; level++) {
      huge = Collections.nCopies(1_000_000, huge);
    }

    assertThat(logged(huge)).contains("xxx...").hasSizeLessThan(5_000);
  }

  @Test
  void stillRunsACallWhoseInputCannotBeWalked() {
    var lazy =
        new ArrayList<String>() {
          @Override
          public Iterator<String> iterator() {
            throw new IllegalStateException(SECRET);
          }
        };

    assertThat(logged(lazy)).contains("<unreadable").doesNotContain(SECRET);
  }

  private static String logged(Object input) {
    try (var logs = new Logs();
        Registry registry = Registry.builder().build()) {
      fresh(
          registry
              .register(new Echo<Object>() {})
              .handle(
                  input, RequestContext.anonymous(), CallOptions.defaults().withLogInput(true)));
      return String.join("\n", logs.at(Level.DEBUG));
    }
  }
}
