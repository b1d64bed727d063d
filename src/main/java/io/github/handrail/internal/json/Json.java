package io.github.handrail.internal.json;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.type.TypeFactory;

/**
 * Reads the inputs of JSON calls, and writes and reads the outputs that are stored under a key.
 * Thread-safe. Every refusal is a {@link JsonException}.
 */
public final class Json {
  private final JsonMapper strict;
  private final JsonMapper storage;
  private final int maxBytes;
  private final int maxDepth;
  private final int maxStoredBytes;

  /** Starts from the host's mapper, if there is one, and leaves that mapper as it is. */
  public Json(@Nullable JsonMapper host, int maxBytes, int maxDepth, int maxStoredBytes) {
    this.strict = Mappers.strict(host);
    this.storage = Mappers.forStorage(host);
    this.maxBytes = maxBytes;
    this.maxDepth = maxDepth;
    this.maxStoredBytes = maxStoredBytes;
  }

  /** Binds the input and output type that {@code handlerClass} gives to {@code baseClass}. */
  public Binding bind(Class<?> handlerClass, Class<?> baseClass) {
    TypeFactory types = strict.getTypeFactory();
    JavaType base = types.constructType(handlerClass).findSuperType(baseClass);
    return new Binding(base.containedTypeOrUnknown(0), base.containedTypeOrUnknown(1));
  }

  /** Writes the outputs of a batch as one array, to which the size limit applies. */
  public byte[] writeOutputs(List<Binding> bindings, List<?> outputs) {
    Bounded out = new Bounded();
    out.write('[');
    for (int i = 0; i < bindings.size(); i++) {
      if (i > 0) {
        out.write(',');
      }
      out.writeBytes(bindings.get(i).writeOutput(outputs.get(i)));
    }
    out.write(']');
    return out.toByteArray();
  }

  /** Reads what {@link #writeOutputs} wrote. */
  public List<@Nullable Object> readOutputs(List<Binding> bindings, byte[] stored) {
    List<@Nullable Object> outputs = new ArrayList<>();
    try (JsonParser parser = open(stored)) {
      if (parser.nextToken() == JsonToken.START_ARRAY) {
        while (parser.nextToken() != JsonToken.END_ARRAY && outputs.size() < bindings.size()) {
          outputs.add(bindings.get(outputs.size()).outputReader().readValue(parser));
        }
      }
      if (outputs.size() == bindings.size() && parser.hasToken(JsonToken.END_ARRAY)) {
        return Collections.unmodifiableList(outputs);
      }
    } catch (RuntimeException e) {
      throw JsonException.definition(
          "The batch's stored outputs no longer fit their types" + blame(e));
    }
    throw JsonException.definition("The batch's stored outputs are not one for each operation.");
  }

  private JsonParser open(byte[] stored) {
    return new ExactDecimals(storage.createParser(stored));
  }

  /** Names the class of a foreign exception, since its message may quote the data. */
  private static String blame(RuntimeException thrown) {
    return " (" + thrown.getClass().getSimpleName() + ").";
  }

  /** What a handler without input accepts: an object with no members. */
  private record NoInput() {}

  /**
   * One handler's types. Readers and writers are made on first use, because most handlers need only
   * some; they are immutable, so a race at worst makes one twice.
   */
  public final class Binding {
    private final JavaType input;
    private final JavaType output;
    private volatile @Nullable ObjectReader inputReader;
    private volatile @Nullable ObjectReader outputReader;
    private volatile @Nullable ObjectWriter outputWriter;

    private Binding(JavaType input, JavaType output) {
      this.input = input.hasRawClass(Void.class) ? strict.constructType(NoInput.class) : input;
      this.output = output;
    }

    /** Parses strictly. Returns null only for a {@code Void} input, which is sent as {@code {}}. */
    public @Nullable Object readInput(byte[] json) {
      if (json.length > maxBytes) {
        throw JsonException.pastLimit("The JSON is larger than " + maxBytes + " bytes.");
      }
      ObjectReader reader = inputReader();
      try (JsonParser parser = new StrictParser(reader.createParser(json), maxDepth)) {
        Object value = parse(reader, parser);
        return value instanceof NoInput ? null : value;
      } catch (JacksonException unknownEncoding) {
        throw JsonException.invalid("", ReadErrors.malformed(null));
      }
    }

    private Object parse(ObjectReader reader, JsonParser parser) {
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
        throw ReadErrors.explain(e, parser, maxDepth);
      }
      throw JsonException.invalid("", complaint);
    }

    /** Writes an output, and proves that a replay would return the same. */
    public byte[] writeOutput(@Nullable Object value) {
      Bounded out = new Bounded();
      try {
        outputWriter().writeValue(out, value);
      } catch (RuntimeException e) {
        // Jackson wraps what the stream throws, so ask the stream.
        out.reserve(0);
        throw unstorable("cannot be written as JSON" + blame(e));
      }
      byte[] json = out.toByteArray();
      if (!Fingerprint.same(value, readOutput(json))) {
        throw unstorable("is not the same after a round trip through JSON.");
      }
      return json;
    }

    /** Reads a stored output, skipping members that its class no longer has. */
    public @Nullable Object readOutput(byte[] stored) {
      try (JsonParser parser = open(stored)) {
        return outputReader().readValue(parser);
      } catch (RuntimeException e) {
        throw unstorable("cannot be read back from JSON" + blame(e));
      }
    }

    private JsonException unstorable(String fault) {
      return JsonException.definition(
          "The output, declared as "
              + output.toCanonical()
              + ", "
              + fault
              + " Use records of concrete types, and hide none of their members from Jackson.");
    }

    private ObjectReader inputReader() {
      ObjectReader reader = inputReader;
      if (reader == null) {
        reader = strict.readerFor(input);
        inputReader = reader;
      }
      return reader;
    }

    private ObjectReader outputReader() {
      ObjectReader reader = outputReader;
      if (reader == null) {
        reader = storage.readerFor(output);
        outputReader = reader;
      }
      return reader;
    }

    private ObjectWriter outputWriter() {
      ObjectWriter writer = outputWriter;
      if (writer == null) {
        writer = storage.writerFor(output);
        outputWriter = writer;
      }
      return writer;
    }
  }

  /** Stops the writer at the limit, so that a huge output is never held as JSON. */
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // Confined to one thread.
  private final class Bounded extends ByteArrayOutputStream {
    private long offered;

    @Override
    public void write(int octet) {
      reserve(1);
      super.write(octet);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      reserve(length);
      super.write(bytes, offset, length);
    }

    void reserve(int length) {
      offered += length;
      if (offered > maxStoredBytes) {
        throw JsonException.pastLimit(
            "The output is larger than the " + maxStoredBytes + " bytes that a key can store.");
      }
    }
  }
}
