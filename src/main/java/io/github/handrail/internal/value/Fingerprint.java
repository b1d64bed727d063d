package io.github.handrail.internal.value;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * SHA-256 over a canonical encoding of a value. Fingerprints are stored, so the encoding must never
 * change. It is specified in {@code docs/stored-format.md}: every value is a one-letter tag and a
 * body that delimits itself, so no two values share an encoding.
 */
public final class Fingerprint {
  private static final int MAX_DEPTH = 500;
  private static final int MAX_VALUES = 5_000_000;
  private static final long MAX_BYTES = 1L << 30;
  private static final char END = '.';

  private final MessageDigest digest = sha256();
  private final byte[] buffer = new byte[256];
  private int buffered;

  /** Shared with the encoders of set and map members. It ends the walk of an exponential graph. */
  private final Work work;

  private enum Rules {
    FORMAT_1,
    FORMAT_2,
    /** Never stored. All state counts, but not the class of a collection. */
    COMPARISON
  }

  private static final class Work {
    final Rules rules;
    final UnaryOperator<Object> standIn;
    int values;
    long bytes;

    Work(Rules rules, UnaryOperator<Object> standIn) {
      this.rules = rules;
      this.standIn = standIn;
    }
  }

  private Fingerprint(Work work) {
    this.work = work;
  }

  /**
   * Returns the 32 bytes that identify a value in format 1.
   *
   * @throws ValueException if the value holds something that is not data, or has no end
   */
  public static byte[] of(@Nullable Object value) {
    return hash(value, Rules.FORMAT_1, UnaryOperator.identity());
  }

  /**
   * The format 2 fingerprint of a typed call. The key is never stored, so it salts the hash: an
   * input may hold a password.
   *
   * @throws ValueException as {@link #of} does, and for a file or an upload
   */
  public static byte[] ofInput(String key, @Nullable Object input) {
    return hash(Arrays.asList(key, input), Rules.FORMAT_2, UnaryOperator.identity());
  }

  /** The same for a body of maps, lists, strings, booleans, nulls and {@link JsonNumber}s. */
  public static byte[] ofJson(String key, @Nullable Object body) {
    return hash(Arrays.asList(key, "json", body), Rules.FORMAT_2, UnaryOperator.identity());
  }

  private static byte[] hash(@Nullable Object value, Rules rules, UnaryOperator<Object> standIn) {
    Fingerprint encoder = new Fingerprint(new Work(rules, standIn));
    encoder.value(value, null, 0);
    return encoder.finish();
  }

  /**
   * Compares objects by their fields, since an entity's {@code equals} looks only at its id, and
   * collections by their elements.
   *
   * @param standIns parts of the values, each with what is compared in its place
   */
  public static boolean same(
      @Nullable Object one, @Nullable Object other, Map<Object, @Nullable Object> standIns) {
    UnaryOperator<Object> standIn =
        part -> standIns.isEmpty() ? part : standIns.getOrDefault(part, part);
    try {
      return Arrays.equals(
          hash(one, Rules.COMPARISON, standIn), hash(other, Rules.COMPARISON, standIn));
    } catch (ValueException notPlainData) {
      return Objects.deepEquals(one, other);
    }
  }

  private void value(@Nullable Object given, @Nullable Field holder, int depth) {
    if (depth > MAX_DEPTH) {
      throw refusal(holder, "a cycle, or more than " + MAX_DEPTH + " levels");
    }
    if (++work.values > MAX_VALUES || work.bytes > MAX_BYTES) {
      throw refusal(
          null, "more than " + MAX_VALUES + " values or 1 GiB, counting shared ones each time");
    }
    Object value = given == null ? null : work.standIn.apply(given);
    if (value == null) {
      put('N');
      return;
    } else if (value instanceof JsonNumber number) {
      tagged('#', number.canonical());
      return;
    }
    Shape shape = shapeOf(value);
    int below = depth + 1;
    if (shape.kind() == Shape.Kind.OBJECT || (shape.own() && work.rules != Rules.COMPARISON)) {
      put(shape.kind() == Shape.Kind.OBJECT ? 'O' : 'X');
      fields(shape, value, below);
    }
    switch (shape.kind()) {
      case OBJECT -> {}
      case STRING -> tagged('T', (String) value);
      case BOXED -> boxed(value);
      case VALUE -> {
        tagged('V', shape.name());
        text(Shape.text(value));
      }
      case OPTIONAL -> {
        tagged('P', shape.name());
        value(Shape.content(value), holder, below);
      }
      case ARRAY -> {
        tagged('A', shape.name());
        array(value, holder, below);
      }
      case BUFFER -> {
        put('U');
        bytes(((ByteBuffer) value).duplicate());
      }
      case LIST -> {
        put('L');
        for (Object element : (Collection<?>) value) {
          value(element, holder, below);
        }
        put(END);
      }
      case SET -> unordered('E', (Collection<?>) value, holder, below);
      case MAP -> unordered('M', ((Map<?, ?>) value).entrySet(), holder, below);
      case ENTRY -> {
        put('K');
        entry((Map.Entry<?, ?>) value, holder, below);
      }
      case JSON_NODE -> {
        put('G');
        value(JsonNodes.content(value), holder, below);
      }
      case PROTOBUF -> {
        tagged('R', shape.name());
        bytes(ByteBuffer.wrap(Protobuf.bytes(value)));
      }
      case JODA -> {
        tagged('Y', shape.name());
        text(Content.jodaText(value));
      }
      case OPAQUE -> throw refusal(holder, "a " + shape.name() + ": " + shape.obstacle());
    }
  }

  private Shape shapeOf(Object value) {
    return switch (work.rules) {
      case FORMAT_1 -> Shape.of(value);
      case FORMAT_2 -> Content.of(value).input();
      case COMPARISON -> Content.of(value).whole();
    };
  }

  /** In format 2, a field that is empty counts no more than one that is null or absent. */
  private boolean isEmpty(Object value) {
    Shape shape = shapeOf(value);
    return !shape.own()
        && switch (shape.kind()) {
          case STRING -> ((String) value).isEmpty();
          case OPTIONAL -> Shape.content(value) == null;
          case ARRAY -> Array.getLength(value) == 0;
          case LIST, SET -> ((Collection<?>) value).isEmpty();
          case MAP -> ((Map<?, ?>) value).isEmpty();
          default -> false;
        };
  }

  private String qualified(Field field) {
    String name = field.getDeclaringClass().getName();
    return (work.rules == Rules.FORMAT_2 ? Content.withoutPackage(name) : name)
        + '.'
        + field.getName();
  }

  private void fields(Shape shape, Object owner, int depth) {
    text(shape.name());
    String previous = "";
    for (Field field : shape.fields()) {
      Object content = Shape.read(field, owner);
      String name = field.getName();
      if (content != null && !(work.rules == Rules.FORMAT_2 && isEmpty(content))) {
        // A hidden field carries its class, or its value could pass for that of the one hiding it.
        tagged('=', name.equals(previous) ? qualified(field) : name);
        value(content, field, depth);
      }
      previous = name;
    }
    put(END);
  }

  private void boxed(Object value) {
    if (value instanceof Integer number) {
      tagged('I', number, 4);
    } else if (value instanceof Long number) {
      tagged('J', number, 8);
    } else if (value instanceof Boolean flag) {
      tagged('Z', flag ? 1 : 0, 1);
    } else if (value instanceof Double number) {
      tagged('D', Double.doubleToLongBits(number), 8);
    } else if (value instanceof Float number) {
      tagged('F', Float.floatToIntBits(number), 4);
    } else if (value instanceof Short number) {
      tagged('S', number, 2);
    } else if (value instanceof Byte number) {
      tagged('B', number, 1);
    } else {
      tagged('C', (Character) value, 2);
    }
  }

  private void array(Object array, @Nullable Field holder, int depth) {
    if (array instanceof byte[] bytes) {
      bytes(ByteBuffer.wrap(bytes));
      return;
    }
    number(Array.getLength(array), 4);
    if (array instanceof Object[] elements) {
      for (Object element : elements) {
        value(element, holder, depth);
      }
    } else if (array instanceof int[] numbers) {
      for (int number : numbers) {
        number(number, 4);
      }
    } else if (array instanceof long[] numbers) {
      for (long number : numbers) {
        number(number, 8);
      }
    } else if (array instanceof double[] numbers) {
      for (double number : numbers) {
        number(Double.doubleToLongBits(number), 8);
      }
    } else if (array instanceof float[] numbers) {
      for (float number : numbers) {
        number(Float.floatToIntBits(number), 4);
      }
    } else if (array instanceof short[] numbers) {
      for (short number : numbers) {
        number(number, 2);
      }
    } else if (array instanceof char[] chars) {
      for (char c : chars) {
        number(c, 2);
      }
    } else {
      for (boolean flag : (boolean[]) array) {
        put(flag ? 1 : 0);
      }
    }
  }

  /** Hashes each member alone and sorts the hashes, so that order does not count. */
  private void unordered(char tag, Collection<?> members, @Nullable Field holder, int depth) {
    Fingerprint encoder = new Fingerprint(work);
    List<byte[]> hashes = new ArrayList<>();
    for (Object member : members) {
      if (tag == 'M') {
        encoder.entry((Map.Entry<?, ?>) member, holder, depth);
      } else {
        encoder.value(member, holder, depth);
      }
      hashes.add(encoder.finish());
    }
    hashes.sort(Arrays::compareUnsigned);
    tagged(tag, hashes.size(), 4);
    flush();
    hashes.forEach(digest::update);
  }

  private void entry(Map.Entry<?, ?> entry, @Nullable Field holder, int depth) {
    value(entry.getKey(), holder, depth);
    value(entry.getValue(), holder, depth);
  }

  private void tagged(char tag, String text) {
    put(tag);
    text(text);
  }

  private void tagged(char tag, long bits, int width) {
    put(tag);
    number(bits, width);
  }

  /** By UTF-16 code unit: a charset would turn every lone surrogate into the same byte. */
  private void text(String text) {
    number(text.length(), 4);
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      if (unit < 0x80) {
        put(unit);
      } else {
        number(0xFF0000 | unit, 3);
      }
    }
  }

  private void bytes(ByteBuffer bytes) {
    number(bytes.remaining(), 4);
    flush();
    work.bytes += bytes.remaining();
    digest.update(bytes);
  }

  private void number(long bits, int width) {
    for (int shift = 8 * (width - 1); shift >= 0; shift -= 8) {
      put((int) (bits >> shift));
    }
  }

  private void put(int octet) {
    if (buffered == buffer.length) {
      flush();
    }
    buffer[buffered++] = (byte) octet;
  }

  private void flush() {
    digest.update(buffer, 0, buffered);
    work.bytes += buffered;
    buffered = 0;
  }

  private byte[] finish() {
    flush();
    return digest.digest();
  }

  private ValueException refusal(@Nullable Field holder, String content) {
    String place =
        holder == null
            ? "The value"
            : "Field " + holder.getDeclaringClass().getName() + '.' + holder.getName();
    String advice =
        work.rules == Rules.FORMAT_2
            ? " Override the handler's fingerprint method to return what identifies the input, such"
                + " as a hash of the content."
            : "";
    return ValueException.definition(
        place + " cannot be fingerprinted. It holds " + content + '.' + advice);
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }
}
