package io.github.handrail.internal.json;

import io.github.handrail.internal.value.Fingerprint;
import io.github.handrail.internal.value.JsonNumber;
import io.github.handrail.internal.value.ValueException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.type.TypeFactory;

/**
 * Reads the inputs of JSON calls, and writes and reads the outputs that are stored under a key.
 * Thread-safe. Every refusal is a {@link ValueException}.
 */
public final class Json {
  private final JsonMapper strict;
  private final Outputs outputs;
  private final int maxBytes;
  private final int maxDepth;

  /** Starts from the host's mapper, if there is one, and leaves that mapper as it is. */
  public Json(@Nullable JsonMapper host, int maxBytes, int maxDepth, int maxStoredBytes) {
    this.strict = Mappers.strict(host);
    this.outputs = new Outputs(host, maxStoredBytes);
    this.maxBytes = maxBytes;
    this.maxDepth = maxDepth;
  }

  /** Binds the input and output type that {@code handlerClass} gives to {@code baseClass}. */
  public Binding bind(Class<?> handlerClass, Class<?> baseClass) {
    TypeFactory types = strict.getTypeFactory();
    JavaType base = types.constructType(handlerClass).findSuperType(baseClass);
    return new Binding(base.containedTypeOrUnknown(0), base.containedTypeOrUnknown(1));
  }

  /** Writes the outputs of a batch as one array, to which the size limit applies. */
  public byte[] writeOutputs(List<Binding> bindings, List<?> values) {
    return outputs.writeAll(bindings.stream().map(binding -> binding.output).toList(), values);
  }

  /** Reads what {@link #writeOutputs} wrote, as {@link Binding#readOutput} does. */
  public List<@Nullable Object> readOutputs(List<Binding> bindings, byte[] stored, int format) {
    return outputs.readAll(
        bindings.stream().map(binding -> binding.output).toList(), stored, format);
  }

  /**
   * The format 2 fingerprint of a JSON call, which depends on no class. The body is one that {@link
   * Binding#readInput} has accepted, and so is within the limits.
   */
  public byte[] fingerprint(String key, byte[] body) {
    try (JsonParser parser = strict.createParser(body)) {
      parser.nextToken();
      return Fingerprint.ofJson(key, asSent(parser));
    } catch (JacksonException e) {
      throw ValueException.invalid("", ReadErrors.malformed(e.getLocation()));
    }
  }

  private static @Nullable Object asSent(JsonParser parser) {
    if (parser.hasToken(JsonToken.START_OBJECT)) {
      Map<String, @Nullable Object> members = new HashMap<>();
      for (String name; (name = parser.nextName()) != null; ) {
        parser.nextToken();
        members.put(name, asSent(parser));
      }
      return members;
    } else if (parser.hasToken(JsonToken.START_ARRAY)) {
      List<@Nullable Object> elements = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        elements.add(asSent(parser));
      }
      return elements;
    }
    return switch (parser.currentToken()) {
      case VALUE_STRING -> parser.getString();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> JsonNumber.parse(parser.getString());
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      default -> null;
    };
  }

  /** What a handler without input accepts: an object with no members. */
  private record NoInput() {}

  /** One handler's types. */
  public final class Binding {
    private final JavaType input;
    private final Outputs.Typed output;

    private Binding(JavaType input, JavaType output) {
      this.input = input.hasRawClass(Void.class) ? strict.constructType(NoInput.class) : input;
      this.output = outputs.of(output);
    }

    /**
     * Parses strictly, and asks {@code stop} every few tokens. Returns null only for a {@code Void}
     * input, which is sent as {@code {}}.
     *
     * @throws CancellationException once {@code stop} is true, which it must then remain
     */
    public @Nullable Object readInput(byte[] json, BooleanSupplier stop) {
      if (json.length > maxBytes) {
        throw ValueException.pastLimit("The JSON is larger than " + maxBytes + " bytes.");
      }
      ObjectReader reader = strict.readerFor(input).withAttribute(HashedContainers.STOP, stop);
      try (JsonParser parser = new StrictParser(reader.createParser(json), maxDepth, stop)) {
        Object value = parse(reader, parser, stop);
        return value instanceof NoInput ? null : value;
      } catch (JacksonException unknownEncoding) {
        throw ValueException.invalid("", ReadErrors.malformed(null));
      }
    }

    private Object parse(ObjectReader reader, JsonParser parser, BooleanSupplier stop) {
      String complaint = "Expected a JSON value other than null.";
      try {
        JsonToken first = parser.nextToken();
        Object value =
            first == null || first == JsonToken.VALUE_NULL ? null : reader.readValue(parser);
        if (value != null) {
          if (parser.nextToken() == null) {
            return value;
          }
          complaint = ReadErrors.malformed(parser.currentTokenLocation());
        }
      } catch (RuntimeException e) {
        // Jackson wraps what the parser throws.
        throw stop.getAsBoolean()
            ? new CancellationException()
            : ReadErrors.explain(e, parser, maxDepth);
      }
      throw ValueException.invalid("", complaint);
    }

    /** Throws, with advice, if no value of the declared output type could be stored. */
    public void checkOutputType() {
      output.check();
    }

    /** Writes an output, and proves that a replay would return the same. */
    public byte[] writeOutput(@Nullable Object value) {
      return output.write(value);
    }

    /**
     * Reads a stored output, given its row's format.
     *
     * @throws ValueException if the result would hold anything that was not stored
     */
    public @Nullable Object readOutput(byte[] stored, int format) {
      return output.read(stored, format);
    }
  }
}
