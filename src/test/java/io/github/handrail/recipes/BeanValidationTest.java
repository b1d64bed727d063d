package io.github.handrail.recipes;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.InputError;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestHandler;
import jakarta.validation.ElementKind;
import jakarta.validation.Path;
import jakarta.validation.Valid;
import jakarta.validation.Validation;
import jakarta.validation.Validator;
import jakarta.validation.ValidatorFactory;
import jakarta.validation.constraints.NotBlank;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BeanValidationTest extends Recipe {
  record Pet(@NotBlank(message = "is blank") String name) {}

  record SignUp(
      @NotBlank(message = "is blank") String name,
      List<@Valid Pet> pets,
      Map<String, @NotBlank(message = "is blank") String> labels) {}

  @AutoClose private final ValidatorFactory factory = Validation.buildDefaultValidatorFactory();

  static Interceptor beanValidation(Validator validator) {
    return call -> {
      if (call.input() == null) {
        return call.proceed();
      }
      List<InputError> errors =
          validator.validate(call.input()).stream()
              .map(found -> new InputError(pointer(found.getPropertyPath()), found.getMessage()))
              .sorted(comparing(InputError::pointer))
              .toList();
      return errors.isEmpty() ? call.proceed() : Result.invalid(errors);
    };
  }

  static String pointer(Path path) {
    var pointer = new StringBuilder();
    for (Path.Node node : path) {
      Object place = node.getIndex() != null ? node.getIndex() : node.getKey();
      if (place != null) {
        pointer.append('/').append(place.toString().replace("~", "~0").replace("/", "~1"));
      }
      if (node.getKind() == ElementKind.PROPERTY) {
        pointer.append('/').append(node.getName());
      }
    }
    return pointer.toString();
  }

  @Test
  @SuppressWarnings("CheckReturnValue") // Called for its effects.
  void namesEachViolationAndLetsOnlyValidInputThrough() {
    registry =
        Registry.builder()
            .dataSource(open(Database.H2))
            .interceptor(beanValidation(factory.getValidator()))
            .build();
    var signUp =
        TestHandler.<SignUp, Void>of(
                "SignUp", (input, ctx) -> addUser(input == null ? "nobody" : input.name(), ctx))
            .register(registry);
    var bad = new SignUp(" ", List.of(new Pet("rex"), new Pet("")), Map.of("a/b~", ""));

    assertThat(failure(signUp.handle(bad, ADA)).inputErrors())
        .containsExactly(
            new InputError("/labels/a~1b~0", "is blank"),
            new InputError("/name", "is blank"),
            new InputError("/pets/1/name", "is blank"));
    signUp.handle(new SignUp("ada", List.of(), Map.of()), ADA);
    signUp.handle(null, ADA);
    assertThat(committed()).containsExactly("ada", "nobody");
  }
}
