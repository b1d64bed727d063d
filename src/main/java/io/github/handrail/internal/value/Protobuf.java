package io.github.handrail.internal.value;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Turns protobuf values into bytes and back, by reflection, since Handrail does not link it. */
public final class Protobuf {
  private static final String MESSAGE = "com.google.protobuf.MessageLite";
  private static final String BUILDER = MESSAGE + "$Builder";
  private static final String BYTES = "com.google.protobuf.ByteString";

  private Protobuf() {}

  /** Whether this is a message or a {@code ByteString}. */
  public static boolean isValue(Class<?> type) {
    return ancestor(type, MESSAGE) != null || isBytes(type);
  }

  static boolean isBuilder(Class<?> type) {
    return ancestor(type, BUILDER) != null;
  }

  private static boolean isBytes(Class<?> type) {
    return ancestor(type, BYTES) != null;
  }

  /** The class's name. A {@code ByteString} has several classes, by how it was made. */
  public static String name(Class<?> type) {
    return isBytes(type) ? BYTES : type.getName();
  }

  /** The wire form, with the entries of maps in the order of their keys. */
  public static byte[] bytes(Object value) {
    try {
      Class<?> message = ancestor(value.getClass(), MESSAGE);
      if (message == null) {
        return isBytes(value.getClass())
            ? (byte[]) value.getClass().getMethod("toByteArray").invoke(value)
            : bytes(value.getClass().getMethod("buildPartial").invoke(value));
      }
      Class<?> coder =
          Class.forName("com.google.protobuf.CodedOutputStream", true, message.getClassLoader());
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      Object out = coder.getMethod("newInstance", OutputStream.class).invoke(null, bytes);
      coder.getMethod("useDeterministicSerialization").invoke(out);
      message.getMethod("writeTo", coder).invoke(value, out);
      coder.getMethod("flush").invoke(out);
      return bytes.toByteArray();
    } catch (ReflectiveOperationException e) {
      throw ValueException.definition(name(value.getClass()) + " cannot be written as protobuf.");
    }
  }

  /** Reads what {@link #bytes} wrote. */
  public static Object parse(Class<?> type, byte[] bytes) {
    try {
      return type.getMethod(isBytes(type) ? "copyFrom" : "parseFrom", byte[].class)
          .invoke(null, (Object) bytes);
    } catch (ReflectiveOperationException e) {
      throw ValueException.definition(type.getName() + " cannot be read as protobuf.");
    }
  }

  private static @Nullable Class<?> ancestor(Class<?> type, String name) {
    return Shape.lineage(type).stream()
        .filter(ancestor -> ancestor.getName().equals(name))
        .findAny()
        .orElse(null);
  }
}
