package io.github.handrail.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.github.handrail.InputError;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Logs;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Malformed and lossy JSON is refused at its place, and never quoted. */
class StrictJsonTest {
  enum Color {
    RED
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  @JsonSubTypes(@JsonSubTypes.Type(value = Dot.class, name = "dot"))
  interface Figure {}

  record Dot(byte size) implements Figure {}

  record Count(int n) {}

  static final class Bean {
    public int n;
    public Bean next;
  }

  record Dotted(@JsonFormat(pattern = "dd.MM.yyyy") LocalDate day) {}

  record Email(String address) {
    Email {
      if (!address.contains("@")) {
        throw new IllegalArgumentException("Not an address: " + address);
      }
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Form(
      Integer whole,
      Byte small,
      Long wide,
      Double real,
      Float single,
      Boolean flag,
      String text,
      Color color,
      UUID id,
      LocalDate day,
      LocalDateTime local,
      Instant at,
      List<Count> counts,
      Map<String, Object> free,
      JsonNode tree,
      Figure figure,
      Email email,
      Bean bean,
      Dotted dotted,
      BigDecimal price,
      Duration grace,
      LocalTime time,
      Date legacy,
      TimeZone zone,
      Map<Long, Integer> stock,
      int[] many,
      Map<Byte, Integer> bytes) {}

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'whole':4242.5}                          | /whole         | whole number
      {'whole':424242424242}                    | /whole         | 32 bits
      {'whole':'4242.5'}                        | /whole         | whole number
      {'whole':''}                              | /whole         | whole number
      {'whole':[4242]}                          | /whole         | whole number
      {'wide':' '}                              | /wide          | whole number
      {'wide':'4242.5'}                         | /wide          | whole number
      {'small':200}                             | /small         | -128 to 127
      {'real':4242e999}                         | /real          | finite
      {'real':'NaN'}                            | /real          | finite
      {'single':4242e99}                        | /single        | finite
      {'flag':1}                                | /flag          | true or false
      {'text':4242}                             | /text          | a string
      {'color':0}                               | /color         | names of Color
      {'color':'s4242'}                         | /color         | names of Color
      {'id':'s4242'}                            | /id            | UUID
      {'id':''}                                 | /id            | UUID
      {'day':'4242-02-30'}                      | /day           | date
      {'day':'4242-01-01T23:00:00Z'}            | /day           | without a time
      {'local':'4242-01-01T23:00:00Z'}          | /local         | without an offset
      {'at':1742424242000}                      | /at            | ISO 8601
      {'at':'1742424242000'}                    | /at            | ISO 8601
      {'counts':[{'n':1},{}]}                   | /counts/1/n    | whole number
      {'counts':[{'n':null}]}                   | /counts/0/n    | whole number
      {'counts':{'n':4242}}                     | /counts        | an array
      {'counts':[{'n':1,'a/b~':4242}]}          | /counts/0/a~1b~0 | Unknown member
      {'text':'s4242','text':'s4242'}           | /text          | Duplicate member
      {'free':{'a':4242,'a':4242}}              | /free/a        | Duplicate member
      {'free':{'a':4242e999}}                   | /free/a        | finite
      {'tree':4242e999}                         | /tree          | finite
      {'figure':{'kind':'s4242'}}               | /figure        | type id
      {'figure':{'size':200,'kind':'dot'}}      | /figure/size   | -128 to 127
      {'email':{'address':'s4242'}}             | /email         | not acceptable
      {'bean':{'n':null}}                       | /bean/n        | whole number
      {'whole':4242e-4}                         | /whole         | whole number
      {'whole':4242e9}                          | /whole         | 32 bits
      {'whole':4242e999999999}                  | /whole         | 32 bits
      {'whole':4242e-999999999}                 | /whole         | 32 bits
      {'whole':4242.0000000000000000001}        | /whole         | whole number
      {'whole':'null'}                          | /whole         | whole number
      {'whole':'4,242'}                         | /whole         | whole number
      {'whole':true}                            | /whole         | whole number
      {'wide':9223372036854775808.0}            | /wide          | 64 bits
      {'small':2e2}                             | /small         | -128 to 127
      {'small':'200'}                           | /small         | -128 to 127
      {'real':'4242f'}                          | /real          | finite
      {'figure':{'size':1.5,'kind':'dot'}}      | /figure/size   | -128 to 127
      {'figure':{'size':1.0000000000000000001,'kind':'dot'}} | /figure/size | -128 to 127
      {'figure':{'size':1e-400,'kind':'dot'}}   | /figure/size   | -128 to 127
      {'many':[1,4242.5]}                       | /many          | whole number
      {'many':[1,null]}                         | /many          | whole number
      {'many':[1,[4242]]}                       | /many          | whole number
      {'dotted':{'day':'31.02.4242'}}           | /dotted/day    | date
      {'day':[]}                                | /day           | date
      {'price':'null'}                          | /price         | finite
      {'price':4242e999999999}                  | /price         | finite
      {'grace':4242}                            | /grace         | ISO 8601 duration
      {'time':'4242-01-01T10:00:00'}            | /time          | without a date
      {'legacy':'4242-02-31'}                   | /legacy        | Date
      {'zone':'Nowhere/4242'}                   | /zone          | TimeZone
      {'stock':{'1':4242,'01':4242}}            | /stock         | Duplicate member
      {'bytes':{'200':4242}}                    | /bytes         | -128 to 127
      {'text':s4242}                            | /text          | Malformed JSON at line 1
      {'text':'s4242                            | /text          | Malformed JSON at line 1
      {'text':'s4242',}                         | /text          | Malformed JSON at line 1
      {} 4242                                   | ``             | Malformed JSON at line 1
      null                                      | ``             | other than null
      ``                                        | ``             | other than null
      ['s4242']                                 | ``             | Form
      """)
  void namesThePlaceAndNeverTheValue(String json, String pointer, String reason) {
    try (var logs = new Logs()) {
      Result<?> result =
          new Echo<Form>() {}.receive(Registry.builder().logExceptionMessages(true), json);

      InputError error = Echo.refusal(result);
      assertThat(error.pointer()).isEqualTo(pointer);
      assertThat(error.message()).contains(reason);
      String shown = JsonMapper.shared().writeValueAsString(result) + result + logs.text();
      assertThat(shown.replace(result.traceId(), "")).doesNotContain("4242");
    }
  }

  @Test
  void givesTheLineOfASyntaxError() {
    InputError error =
        Echo.refusal(new Echo<Form>() {}.receive("{\r\n'flag': true\r\n'text': ''}"));

    assertThat(error.message()).isEqualTo("Malformed JSON at line 3, column 1.");
  }

  @Test
  void escapesAndBoundsTheNamesThatACallerChose() {
    InputError forged = Echo.refusal(new Echo<Form>() {}.receive("{'a\\nERROR':1}"));
    InputError huge =
        Echo.refusal(
            new Echo<Form>() {}.receive("{'counts':[{'n':1,'" + "x".repeat(9_000) + "':1}]}"));

    assertThat(forged.pointer()).isEqualTo("/a\\u000aERROR");
    assertThat(huge.pointer()).isEqualTo("/counts/0");
  }

  @Test
  void refusesBytesThatAreNotText() {
    try (Registry registry = Registry.builder().build()) {
      registry.register(new Echo<String>() {});

      for (byte[] bytes :
          List.of(
              new byte[] {'"', (byte) 0xE9, '"'}, new byte[] {0, 0, (byte) 0xFF, (byte) 0xFE})) {
        Result<?> result = registry.dispatchJson("Echo", bytes, RequestContext.anonymous());

        assertThat(Echo.refusal(result).message()).startsWith("Malformed JSON");
      }
    }
  }
}
