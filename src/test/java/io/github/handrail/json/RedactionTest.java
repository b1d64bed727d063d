package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.fresh;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import ch.qos.logback.classic.Level;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIgnoreType;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonProperty.Access;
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

  record Login(String user, @RedactData String word) {}

  @RedactData
  record Card(String number) {}

  @RedactData
  interface Sensitive {}

  record Token(String value) implements Sensitive {}

  interface HasDigits {
    @RedactData
    String digits();
  }

  record Phone(String digits) implements HasDigits {}

  static class Account {
    @RedactData private final String word = SECRET;
    private final String code = SECRET;

    @RedactData
    String getCode() {
      return code;
    }
  }

  static final class Admin extends Account {
    @Override
    String getCode() {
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
    String getWord() {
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

  record Masked(String user, @JsonProperty(access = Access.WRITE_ONLY) String word) {}

  record Ignored(@JsonIgnore String word, @JsonIgnore(false) int kept) {
    @JsonIgnore
    boolean isValid() {
      return true;
    }
  }

  @JsonIgnoreProperties({"first_word", "alias"})
  record Listed(String firstWord, @JsonProperty("alias") String second, int kept) {}

  @JsonIncludeProperties("kept")
  record Chosen(String word, int kept) {}

  record Word(String word) {}

  record Trimmed(@JsonIgnoreProperties("word") Word inner) {}

  @JsonIgnoreType
  record Internal(String word) {}

  static final class Settable {
    private String word = SECRET;
    private final transient String scratch = SECRET;

    @JsonProperty(access = Access.WRITE_ONLY)
    void setWord(String word) {
      this.word = word;
    }
  }

  static final class Constructed {
    private final String word;

    Constructed(@JsonProperty(value = "w", access = Access.WRITE_ONLY) String word) {
      this.word = word;
    }
  }

  record Named(
      String newPassword, String cardPin, @JsonProperty("api_key") String k, int shipping) {}

  static Stream<Arguments> inputs() {
    var login = new Login("ann", SECRET);
    String shown = "Login{user=\"ann\", word=[REDACTED]}";
    return Stream.of(
        arguments(login, shown),
        arguments(new Masked("ann", SECRET), "Masked{user=\"ann\", word=[REDACTED]}"),
        arguments(new Ignored(SECRET, 1), "Ignored{kept=1, word=[REDACTED]}"),
        arguments(
            new Listed(SECRET, SECRET, 1), "{firstWord=[REDACTED], kept=1, second=[REDACTED]}"),
        arguments(new Chosen(SECRET, 1), "Chosen{kept=1, word=[REDACTED]}"),
        arguments(new Trimmed(new Word(SECRET)), "Trimmed{inner=[REDACTED]}"),
        arguments(List.of(new Internal(SECRET), 1), "[[REDACTED], 1]"),
        arguments(new Settable(), "Settable{scratch=[REDACTED], word=[REDACTED]}"),
        arguments(new Constructed(SECRET), "Constructed{word=[REDACTED]}"),
        arguments(
            new Named(SECRET, SECRET, SECRET, 1),
            "Named{cardPin=[REDACTED], k=[REDACTED], newPassword=[REDACTED], shipping=1}"),
        arguments(Map.of("X-Api-Key", List.of(SECRET)), "{\"X-Api-Key\"=[REDACTED]}"),
        arguments(
            JsonMapper.shared().createObjectNode().put("refresh_token", SECRET).put("n", 1),
            "{\"refresh_token\"=[REDACTED], \"n\"=1}"),
        arguments(new Card(SECRET), "[REDACTED]"),
        arguments(new Token(SECRET), "[REDACTED]"),
        arguments(new Phone(SECRET), "Phone{digits=[REDACTED]}"),
        arguments(new Admin(), "Admin{code=[REDACTED], word=[REDACTED]}"),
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
