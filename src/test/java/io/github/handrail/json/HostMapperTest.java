package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.handrail.InputError;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.core.JsonParser;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ext.javatime.deser.LocalDateDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** The host's mapper lends its modules and naming, but not its leniency. */
class HostMapperTest {
  record Money(long cents) {}

  record Invoice(int lineCount, Money total, List<String> tags) {}

  private static final class MoneyReader extends ValueDeserializer<Money> {
    @Override
    public Money deserialize(JsonParser parser, DeserializationContext context) {
      JsonNode node = parser.readValueAsTree();
      return new Money(
          node.isObject()
              ? node.get("cents").asLong()
              : new BigDecimal(node.asString()).movePointRight(2).longValueExact());
    }
  }

  private final JsonMapper host =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .addModule(new SimpleModule().addDeserializer(Money.class, new MoneyReader()))
          .changeDefaultPropertyInclusion(
              all -> all.withValueInclusion(JsonInclude.Include.NON_EMPTY))
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
          .build();

  private Result<?> receive(String json) {
    return new Echo<Invoice>() {}.receive(Registry.builder().jsonMapper(host), json);
  }

  @Test
  void usesItsNamingAndModules() {
    assertThat(fresh(receive("{'line_count':2,'total':'1.50'}")))
        .isEqualTo(new Invoice(2, new Money(150), null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'line_count':2,'lineCount':2}   | /lineCount
      {'line_count':2.5}               | /line_count
      {'line_count':2,'line_count':2}  | /line_count
      {'line_count':2,}                | /line_count
      {}                               | /line_count
      """)
  void staysStrictAndLeavesTheHostsMapperLenient(String json, String pointer) {
    assertThat(Echo.refusal(receive(json)).pointer()).isEqualTo(pointer);

    assertThat(host.readValue(json.replace('\'', '"'), Invoice.class)).isNotNull();
  }

  @Test
  void hidesTheMessageOfADeserializerThatThrows() {
    InputError error = Echo.refusal(receive("{'line_count':2,'total':'s3cret'}"));

    assertThat(error).isEqualTo(new InputError("/total", "The value is not acceptable."));
  }

  @Test
  void replaysWhatTheHostsMapperWouldLeaveOut() {
    var invoice = new Invoice(0, new Money(1), List.of());

    try (var keyed = new Keyed(Registry.builder().jsonMapper(host))) {
      var handler = keyed.registry.register(new Echo<Invoice>() {});
      fresh(keyed.call(handler, invoice, "k"));

      assertThat(replayed(keyed.call(handler, invoice, "k"))).isEqualTo(invoice);
    }
  }

  @Test
  void usesItsDateFormats() {
    var dates =
        new SimpleModule()
            .addDeserializer(
                LocalDate.class, new LocalDateDeserializer(DateTimeFormatter.BASIC_ISO_DATE));
    var builder = Registry.builder().jsonMapper(JsonMapper.builder().addModule(dates).build());

    assertThat(fresh(new Echo<LocalDate>() {}.receive(builder, "'20310201'")))
        .isEqualTo(LocalDate.of(2031, 2, 1));
  }
}
