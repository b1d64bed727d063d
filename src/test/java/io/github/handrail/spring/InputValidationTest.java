package io.github.handrail.spring;

import static io.github.handrail.spring.Application.REQUEST;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.InputError;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.TestHandler;
import jakarta.validation.Valid;
import jakarta.validation.constraints.AssertTrue;
import jakarta.validation.constraints.NotBlank;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.validation.annotation.Validated;
import org.springframework.validation.beanvalidation.LocalValidatorFactoryBean;
import org.springframework.validation.beanvalidation.MethodValidationPostProcessor;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** Inputs are checked by the application's validator, and errors point into their JSON. */
class InputValidationTest {
  record Line(@NotBlank String itemName) {}

  record Basket(
      @JsonProperty("to") @NotBlank String recipient,
      List<@Valid Line> orderLines,
      Map<String, @NotBlank String> labels,
      Set<@Valid Line> extras) {}

  private static final Line BLANK = new Line("");
  private static final Basket BASKET =
      new Basket("", List.of(new Line("tea"), BLANK), Map.of("a/b~", ""), Set.of(BLANK));

  private final BaseHandler<Object, Void> handler =
      TestHandler.<Object, Void>of("order", (input, ctx) -> Result.ok()).build();
  private final ApplicationContextRunner app =
      Application.runner()
          .withBean(LocalValidatorFactoryBean.class)
          .withBean(BaseHandler.class, () -> handler);

  private static List<String> pointers(Result<?> result) {
    return result.fold(
        value -> List.of(),
        failure -> failure.inputErrors().stream().map(InputError::pointer).toList());
  }

  @Test
  void pointsAtEachViolation() {
    app.run(
        context -> {
          assertThat(pointers(handler.handle(BASKET, REQUEST)))
              .containsExactly("/extras", "/labels/a~1b~0", "/orderLines/1/itemName", "/to");
          assertThat(pointers(handler.handle(List.of(new Line("tea"), BLANK), REQUEST)))
              .containsExactly("/1/itemName");
          assertThat(handler.handle(new Line("tea"), REQUEST).status()).isEqualTo(Status.OK);
          assertThat(handler.handle(null, REQUEST).status()).isEqualTo(Status.OK);
        });
  }

  @Test
  void usesTheNamesOfTheApplicationsMapper() {
    var mapper = JsonMapper.builder().propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

    app.withBean(JsonMapper.class, mapper::build)
        .run(
            context ->
                assertThat(pointers(handler.handle(BASKET, REQUEST)))
                    .contains("/order_lines/1/item_name"));
  }

  @Test
  void usesTheNamesOfAJackson2Mapper() {
    var mapper =
        new ObjectMapper()
            .setPropertyNamingStrategy(
                com.fasterxml.jackson.databind.PropertyNamingStrategies.KEBAB_CASE);

    app.withBean(ObjectMapper.class, () -> mapper)
        .run(
            context ->
                assertThat(pointers(handler.handle(BASKET, REQUEST)))
                    .contains("/order-lines/1/item-name", "/to"));
  }

  @Test
  void checksNothingWhenSwitchedOff() {
    app.withPropertyValues("handrail.validate-input=false")
        .run(context -> assertThat(handler.handle(BASKET, REQUEST).status()).isEqualTo(Status.OK));
  }

  record Offer(String name) {
    static final AtomicBoolean OPEN = new AtomicBoolean();

    @AssertTrue
    @JsonIgnore
    boolean isOpen() {
      return OPEN.get();
    }
  }

  @Test
  void replaysAnInputThatIsNoLongerValid() {
    CallOptions keyed = CallOptions.defaults().withIdempotencyKey("k");

    app.withPropertyValues("handrail.idempotency.create-table=true")
        .run(
            context -> {
              Offer.OPEN.set(true);
              handler.handle(new Offer("a"), REQUEST, keyed).orElseThrow();
              Offer.OPEN.set(false);

              assertThat(pointers(handler.handle(new Offer("a"), REQUEST)))
                  .containsExactly("/open");
              assertThat(handler.handle(new Offer("a"), REQUEST, keyed).status())
                  .isEqualTo(Status.OK);
            });
  }

  @Validated
  static class Stock {
    @NotBlank
    public String reserve(@Valid Line line) {
      return "";
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void blamesTheCallerForAValidatedMethodsArgumentButNotForItsReturnValue(boolean adapted) {
    var proxies = new MethodValidationPostProcessor();
    proxies.setAdaptConstraintViolations(adapted);

    app.withBean(MethodValidationPostProcessor.class, () -> proxies)
        .withBean(Stock.class)
        .run(
            context -> {
              Stock stock = context.getBean(Stock.class);
              var reserve =
                  TestHandler.<String, String>of(
                          "reserve", (item, ctx) -> Result.ok(stock.reserve(new Line(item))))
                      .register(context.getBean(Registry.class));

              assertThat(pointers(reserve.handle("", REQUEST))).containsExactly("/itemName");
              assertThat(reserve.handle("tea", REQUEST).status())
                  .isEqualTo(Status.UNHANDLED_EXCEPTION);
            });
  }
}
