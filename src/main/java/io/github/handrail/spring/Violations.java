package io.github.handrail.spring;

import io.github.handrail.InputError;
import io.github.handrail.Result;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.ElementKind;
import jakarta.validation.Path;
import jakarta.validation.Validator;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.MessageSourceResolvable;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.validation.method.MethodValidationException;
import org.springframework.validation.method.ParameterValidationResult;

/** Turns Bean Validation's findings into input errors, with pointers into the JSON form. */
final class Violations {
  private static final Comparator<InputError> ORDER =
      Comparator.comparing(InputError::pointer).thenComparing(InputError::message);

  private final JsonNames names;

  Violations(BeanFactory beans) {
    names = new JsonNames(beans);
  }

  List<InputError> in(@Nullable Object input, Validator validator) {
    return find(input, "", validator).sorted(ORDER).toList();
  }

  /** A validator does not look into a container unless a field that holds it says so. */
  private Stream<InputError> find(@Nullable Object value, String pointer, Validator validator) {
    if (value instanceof Object[] array) {
      return find(Arrays.asList(array), pointer, validator);
    } else if (value == null) {
      return Stream.empty();
    }
    List<InputError> errors = new ArrayList<>();
    validator.validate(value).forEach(found -> errors.add(error(pointer, found)));
    if (pointer.isEmpty() && value instanceof Collection<?> elements) {
      int index = 0;
      for (Object element : elements) {
        find(element, "/" + index++, validator).forEach(errors::add);
      }
    } else if (pointer.isEmpty() && value instanceof Map<?, ?> map) {
      map.forEach((key, element) -> find(element, step(key), validator).forEach(errors::add));
    }
    return errors.stream();
  }

  /** Maps what a flush or a validated method threw. A bad return value is the server's fault. */
  Result.@Nullable Failure<?> failureFor(Throwable thrown) {
    List<ConstraintViolation<?>> found = new ArrayList<>();
    if (thrown instanceof ConstraintViolationException e) {
      found.addAll(Objects.requireNonNullElse(e.getConstraintViolations(), Set.of()));
    } else if (thrown instanceof MethodValidationException e) {
      for (ParameterValidationResult parameter : e.getParameterValidationResults()) {
        for (MessageSourceResolvable error : parameter.getResolvableErrors()) {
          found.add(parameter.unwrap(error, ConstraintViolation.class));
        }
      }
    } else {
      return null;
    }
    return found.stream().anyMatch(Violations::isOfReturnValue)
        ? null
        : Result.invalid(found.stream().map(one -> error("", one)).sorted(ORDER).toList());
  }

  private static boolean isOfReturnValue(ConstraintViolation<?> violation) {
    return StreamSupport.stream(violation.getPropertyPath().spliterator(), false)
        .anyMatch(node -> node.getKind() == ElementKind.RETURN_VALUE);
  }

  /** Follows the path through the values, because a subclass may name its members differently. */
  private InputError error(String prefix, ConstraintViolation<?> violation) {
    var pointer = new StringBuilder(prefix);
    Object value = violation.getRootBean();
    for (Path.Node node : violation.getPropertyPath()) {
      if (node.isInIterable()) {
        Object place = node.getIndex() != null ? node.getIndex() : node.getKey();
        if (place == null) {
          break; // An element of a set has no place, so the pointer ends at the set.
        }
        pointer.append(step(place));
        value = element(value, place);
      }
      if (node.getKind() == ElementKind.PARAMETER) {
        value =
            violation
                .getExecutableParameters()[node.as(Path.ParameterNode.class).getParameterIndex()];
      } else if (node.getKind() == ElementKind.PROPERTY) {
        pointer.append(
            step(value == null ? node.getName() : names.of(value.getClass(), node.getName())));
        value = field(value, node.getName());
      }
    }
    return new InputError(pointer.toString(), violation.getMessage());
  }

  private static @Nullable Object element(@Nullable Object container, Object place) {
    if (container instanceof Map<?, ?> map) {
      return map.get(place);
    }
    Object elements = container instanceof Object[] array ? Arrays.asList(array) : container;
    // The validator may have read a getter that returns more than the field holds.
    return elements instanceof List<?> list && place instanceof Integer index && index < list.size()
        ? list.get(index)
        : null;
  }

  private static @Nullable Object field(@Nullable Object owner, String name) {
    Field field = owner == null ? null : ReflectionUtils.findField(owner.getClass(), name);
    return field != null && field.trySetAccessible()
        ? ObjectUtils.unwrapOptional(ReflectionUtils.getField(field, owner))
        : null;
  }

  private static String step(@Nullable Object name) {
    return "/" + String.valueOf(name).replace("~", "~0").replace("/", "~1");
  }
}
