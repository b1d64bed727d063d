package io.github.handrail.internal.json;

import io.github.handrail.internal.value.Text;
import io.github.handrail.internal.value.ValueException;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonPointer;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.exc.InvalidTypeIdException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.PropertyBindingException;
import tools.jackson.databind.util.ClassUtil;

/** Says where and why an input was refused, in words that quote none of it. */
final class ReadErrors {
  private static final int MAX_POINTER = 256;
  private static final String MOMENT =
      "an ISO 8601 date and time with an offset, such as 2030-01-31T09:00:00Z";
  private static final Map<Class<?>, String> EXPECTED =
      Map.ofEntries(
          Map.entry(String.class, "a string"),
          Map.entry(Character.class, "a string of one character"),
          Map.entry(Boolean.class, "true or false"),
          Map.entry(Byte.class, "a whole number from -128 to 127"),
          Map.entry(Short.class, "a whole number of at most 16 bits"),
          Map.entry(Integer.class, "a whole number of at most 32 bits"),
          Map.entry(Long.class, "a whole number of at most 64 bits"),
          Map.entry(BigInteger.class, "a whole number"),
          Map.entry(byte[].class, "a Base64 string"),
          Map.entry(UUID.class, "a UUID"),
          Map.entry(LocalDate.class, "an ISO 8601 date without a time, such as 2030-01-31"),
          Map.entry(LocalDateTime.class, "an ISO 8601 date and time without an offset"),
          Map.entry(LocalTime.class, "an ISO 8601 time without a date"),
          Map.entry(Duration.class, "an ISO 8601 duration, such as PT30S"),
          Map.entry(Instant.class, MOMENT),
          Map.entry(OffsetDateTime.class, MOMENT),
          Map.entry(ZonedDateTime.class, MOMENT));

  private ReadErrors() {}

  static ValueException explain(RuntimeException thrown, JsonParser parser, int maxDepth) {
    if (thrown instanceof StreamConstraintsException) {
      return ValueException.pastLimit(
          parser.streamReadContext().getNestingDepth() > maxDepth
              ? "The JSON is nested more than " + maxDepth + " levels deep."
              : "The JSON has a number, name or nesting that is too long to parse.");
    } else if (thrown instanceof InvalidDefinitionException definition) {
      return unbuildable(definition.getType());
    } else if (thrown instanceof InputCoercionException lossy) {
      return at(lossy, parser, expected(lossy.getTargetType()));
    } else if (thrown instanceof StreamReadException syntax) {
      // Jackson has no exception type for a duplicate.
      boolean duplicate = String.valueOf(syntax.getOriginalMessage()).startsWith("Duplicate ");
      return ValueException.invalid(
          position(parser), duplicate ? "Duplicate member." : malformed(syntax.getLocation()));
    } else if (thrown instanceof HashedContainers.Collision) {
      return at(thrown, parser, "Duplicate member: two names stand for one key.");
    } else if (thrown instanceof PropertyBindingException unknown) {
      return at(unknown, parser, "Unknown member.");
    } else if (thrown instanceof InvalidTypeIdException subtype) {
      return at(subtype, parser, "Missing or unknown type id.");
    } else if (thrown instanceof MismatchedInputException mismatch) {
      // Jackson finds out at the end of an object that a primitive was not in it.
      boolean missing =
          parser.hasToken(JsonToken.END_OBJECT) && isPrimitive(mismatch.getTargetType());
      return at(
          mismatch,
          parser,
          (missing ? "Missing member. " : "") + expected(mismatch.getTargetType()));
    }
    // A constructor, a setter or a custom deserializer threw.
    return at(thrown, parser, expected(null));
  }

  private static boolean isPrimitive(@Nullable Class<?> type) {
    return type != null && type.isPrimitive();
  }

  private static ValueException unbuildable(@Nullable JavaType type) {
    return ValueException.definition(
        "Jackson cannot build "
            + (type == null ? "the input type" : type.toCanonical())
            + ". Make it a record, give it a @JsonCreator or, if it is abstract, @JsonTypeInfo;"
            + " on the module path, open its package.");
  }

  static String malformed(@Nullable TokenStreamLocation where) {
    return where == null || where.getLineNr() < 1
        ? "Malformed JSON."
        : "Malformed JSON at line " + where.getLineNr() + ", column " + where.getColumnNr() + ".";
  }

  private static String expected(@Nullable Class<?> target) {
    if (target == null) {
      return "The value is not acceptable.";
    }
    Class<?> type = target.isPrimitive() ? ClassUtil.wrapperType(target) : target;
    if (EXPECTED.containsKey(type)) {
      return "Expected " + EXPECTED.get(type) + ".";
    } else if (Number.class.isAssignableFrom(type)) {
      return "Expected a finite number.";
    } else if (type.isEnum()) {
      return "Expected one of the names of " + type.getSimpleName() + ".";
    } else if (type.isArray() || Collection.class.isAssignableFrom(type)) {
      return "Expected an array.";
    } else if (Map.class.isAssignableFrom(type)) {
      return "Expected an object.";
    }
    return "Expected a valid " + type.getSimpleName() + ".";
  }

  /** Jackson's path also knows missing and buffered members, which the parser has left behind. */
  private static ValueException at(RuntimeException thrown, JsonParser parser, String message) {
    if (!(thrown instanceof JacksonException jackson) || jackson.getPath().isEmpty()) {
      return ValueException.invalid(position(parser), message);
    }
    JsonPointer pointer = JsonPointer.empty();
    for (JacksonException.Reference step : jackson.getPath()) {
      if (step.getPropertyName() != null) {
        pointer = pointer.appendProperty(step.getPropertyName());
      } else if (step.getIndex() >= 0) {
        pointer = pointer.appendIndex(step.getIndex());
      }
    }
    return ValueException.invalid(bounded(pointer), message);
  }

  private static String position(JsonParser parser) {
    return bounded(parser.streamReadContext().pathAsPointer());
  }

  /** A long pointer gives way to that of an enclosing value, which is still a true one. */
  private static String bounded(JsonPointer pointer) {
    String text = Text.printable(pointer.toString());
    return text.length() <= MAX_POINTER
        ? text
        : text.substring(0, text.lastIndexOf('/', MAX_POINTER));
  }
}
