package io.github.handrail.internal.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.github.handrail.internal.value.Fingerprint;
import io.github.handrail.internal.value.ValueException;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.AbstractDeserializer;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes and reads the outputs that are stored under a key. An output is stored as plain JSON if
 * that brings it back unchanged, and otherwise in the {@link TaggedForm}.
 */
final class Outputs {
  /** Plain JSON is written without spaces, so it never starts like this. */
  private static final byte[] TAGGED = "{ \"tagged\":".getBytes(US_ASCII);

  private static final String ADVICE =
      " Return records, immutable classes with a constructor for their fields, or a sealed type of"
          + " those, and hide none of their members from Jackson.";

  private final @Nullable JsonMapper host;
  private final int maxBytes;
  private final Form plain;
  private volatile @Nullable Form tagged;

  /** Format 1 left out the members that {@code @JsonInclude} found at their default. */
  private final Fit format1;

  private record Form(JsonMapper mapper, Fit fit) {
    Form(JsonMapper mapper) {
      this(mapper, new Fit(mapper));
    }

    @Nullable Object read(JavaType type, byte[] json) {
      try (JsonParser parser = new ExactDecimals(mapper.createParser(json))) {
        return mapper.readValue(parser, type);
      }
    }

    /** Whether Jackson has any way to make a value of this type. */
    boolean canBuild(JavaType type) {
      try {
        ValueDeserializer<?> reader =
            mapper._deserializationContext().findRootValueDeserializer(type);
        return reader instanceof BeanDeserializerBase bean
            ? bean.getValueInstantiator().canInstantiate()
                || bean.getValueInstantiator().canCreateUsingArrayDelegate()
                || bean.getValueInstantiator().canCreateFromBigDecimal()
                || bean.getValueInstantiator().canCreateFromBigInteger()
            : !(reader instanceof AbstractDeserializer);
      } catch (JacksonException | IllegalArgumentException e) {
        return false;
      }
    }
  }

  Outputs(@Nullable JsonMapper host, int maxBytes) {
    this.host = host;
    this.maxBytes = maxBytes;
    JsonMapper storage = Mappers.forStorage(host);
    this.plain = new Form(WrittenDefaults.addTo(storage));
    this.format1 = new Fit(storage);
  }

  /** Made on first use, since most programs never need it. A race at worst makes it twice. */
  private Form tagged() {
    Form form = tagged;
    if (form == null) {
      form = new Form(TaggedForm.mapper(plain.mapper, host == null ? new JsonMapper() : host));
      tagged = form;
    }
    return form;
  }

  Typed of(JavaType type) {
    return new Typed(type);
  }

  byte[] writeAll(List<Typed> types, List<?> values) {
    Bounded out = new Bounded();
    out.write('[');
    for (int i = 0; i < types.size(); i++) {
      if (i > 0) {
        out.write(',');
      }
      out.writeBytes(types.get(i).write(values.get(i)));
    }
    out.write(']');
    return out.toByteArray();
  }

  List<@Nullable Object> readAll(List<Typed> types, byte[] stored, int format) {
    List<@Nullable Object> values = new ArrayList<>();
    try (JsonParser parser = plain.mapper.createParser(stored)) {
      if (parser.nextToken() == JsonToken.START_ARRAY) {
        while (parser.nextToken() != JsonToken.END_ARRAY && values.size() < types.size()) {
          int start = (int) parser.currentTokenLocation().getByteOffset();
          parser.skipChildren().finishToken();
          int end = (int) parser.currentLocation().getByteOffset();
          values.add(types.get(values.size()).read(Arrays.copyOfRange(stored, start, end), format));
        }
      }
      if (values.size() == types.size() && parser.hasToken(JsonToken.END_ARRAY)) {
        return Collections.unmodifiableList(values);
      }
    } catch (JacksonException e) {
      throw ValueException.unreadable("The batch's stored outputs are not JSON" + blame(e));
    }
    throw ValueException.unreadable("The batch's stored outputs are not one for each operation.");
  }

  /** Names the class of a foreign exception, since its message may quote the data. */
  private static String blame(RuntimeException thrown) {
    return " (" + thrown.getClass().getSimpleName() + ").";
  }

  /** The outputs of one declared type. */
  final class Typed {
    private final JavaType type;

    /** Jackson tags an element by its declared type, as it does not a root value. */
    private final JavaType inList;

    private Typed(JavaType type) {
      this.type = type;
      this.inList = plain.mapper.getTypeFactory().constructCollectionType(List.class, type);
    }

    void check() {
      JavaType core = type;
      // A class may be a container of itself.
      for (int depth = 0; depth < 16 && core.getContentType() != null; depth++) {
        core = core.getContentType();
      }
      if (!plain.canBuild(type) || !plain.canBuild(core)) {
        if (!tagged().canBuild(type) || !tagged().canBuild(core)) {
          throw unstorable(
              core.isAbstract()
                  ? "does not say which class to build for " + core.toCanonical() + "."
                  : "has no constructor that can rebuild " + core.toCanonical() + ".");
        }
      }
    }

    byte[] write(@Nullable Object value) {
      try {
        return write(plain, type, value);
      } catch (ValueException asPlain) {
        Bounded out = new Bounded();
        out.writeBytes(TAGGED);
        try {
          out.writeBytes(write(tagged(), inList, Collections.singletonList(value)));
        } catch (ValueException asTagged) {
          throw asTagged.tooLarge() ? asTagged : asPlain;
        }
        out.write('}');
        return out.toByteArray();
      }
    }

    private byte[] write(Form form, JavaType as, @Nullable Object value) {
      Bounded out = new Bounded();
      Map<Object, @Nullable Object> standIns = new HashMap<>();
      try {
        form.mapper
            .writerFor(as)
            .withAttribute(LooseValues.STAND_INS, standIns)
            .writeValue(out, value);
      } catch (RuntimeException e) {
        // Jackson wraps what the stream throws, so ask the stream.
        out.reserve(0);
        throw unstorable("cannot be written as JSON" + blame(e));
      }
      byte[] json = out.toByteArray();
      try {
        if (Fingerprint.same(value, form.read(as, json), standIns)) {
          return json;
        }
      } catch (RuntimeException e) {
        throw unstorable("cannot be read back from JSON" + blame(e));
      }
      throw unstorable("is not the same after a round trip through JSON.");
    }

    @Nullable Object read(byte[] stored, int format) {
      if (Arrays.mismatch(stored, TAGGED) != TAGGED.length || stored.length <= TAGGED.length) {
        return read(plain, type, stored, format);
      }
      byte[] json = Arrays.copyOfRange(stored, TAGGED.length, stored.length - 1);
      return read(tagged(), inList, json, format) instanceof List<?> one ? one.get(0) : null;
    }

    private @Nullable Object read(Form form, JavaType as, byte[] json, int format) {
      String reason = ": a member was renamed, changed, or added with a value.";
      try {
        Object value = form.read(as, json);
        if (form.fit.holds(json, value, as) || (format == 1 && format1.holds(json, value, as))) {
          return value;
        }
      } catch (RuntimeException e) {
        reason = blame(e);
      }
      throw ValueException.unreadable(
          "The stored output no longer fits " + type.toCanonical() + reason);
    }

    private ValueException unstorable(String fault) {
      return ValueException.definition(
          "The output, declared as " + type.toCanonical() + ", " + fault + ADVICE);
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
      if (offered > maxBytes) {
        throw ValueException.pastLimit(
            "The output is larger than the " + maxBytes + " bytes that a key can store.");
      }
    }
  }
}
