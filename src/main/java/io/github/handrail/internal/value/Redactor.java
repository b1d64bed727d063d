package io.github.handrail.internal.value;

import java.lang.annotation.Annotation;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Renders a value for a log line, leaving out its {@link Secrets}. It reads fields and never calls
 * a user's {@code toString}, which knows nothing of them. When in doubt it hides.
 */
public final class Redactor {
  private static final String HIDDEN = "[REDACTED]";
  private static final int MAX_LENGTH = 4096;
  private static final int MAX_TEXT = 256;
  private static final int MAX_ELEMENTS = 32;
  private static final int MAX_DEPTH = 16;

  private final PerClass<Secrets> secrets;

  /** Creates a redactor that hides the types, fields and getters annotated with {@code marker}. */
  public Redactor(Class<? extends Annotation> marker) {
    this.secrets = new PerClass<>(type -> Secrets.of(type, marker));
  }

  /** Returns one line of bounded length. */
  public String render(@Nullable Object value) {
    Line line = new Line();
    try {
      line.value(value);
    } catch (RuntimeException | LinkageError e) {
      // A lazy collection, or a method whose signature names a missing class.
      line.out.append("<unreadable: ").append(e.getClass().getName()).append('>');
    }
    return Text.shorten(Text.printable(line.out.toString()), MAX_LENGTH);
  }

  private final class Line {
    final StringBuilder out = new StringBuilder();
    private final Set<Object> path = Collections.newSetFromMap(new IdentityHashMap<>());

    void value(@Nullable Object value) {
      if (value == null) {
        out.append("null");
      } else if (secrets.get(value.getClass()).whole()) {
        out.append(HIDDEN);
      } else if (path.size() >= MAX_DEPTH) {
        out.append("...");
      } else if (path.add(value)) {
        content(value);
        path.remove(value);
      } else {
        out.append("<cycle>");
      }
    }

    private void content(Object value) {
      Shape shape = Shape.of(value);
      switch (shape.kind()) {
        case STRING -> out.append('"').append(quotable((String) value)).append('"');
        case BOXED, VALUE -> out.append(Text.shorten(Shape.text(value), MAX_TEXT));
        case OPTIONAL -> value(Shape.content(value));
        case JSON_NODE -> value(JsonNodes.content(value));
        case ARRAY -> array(value);
        case BUFFER -> out.append("byte[").append(((ByteBuffer) value).remaining()).append(']');
        case LIST, SET -> join('[', ((Collection<?>) value).iterator(), this::value, ']');
        case MAP -> join('{', ((Map<?, ?>) value).entrySet().iterator(), this::entry, '}');
        case ENTRY -> entry((Map.Entry<?, ?>) value);
        case OBJECT -> object(shape, value);
        case OPAQUE, PROTOBUF, JODA -> out.append('<').append(shape.name()).append('>');
      }
    }

    private void array(Object array) {
      int length = Array.getLength(array);
      if (array instanceof byte[] || array instanceof char[]) {
        // These hold files and passwords.
        out.append(array.getClass().getComponentType()).append('[').append(length).append(']');
      } else {
        join('[', IntStream.range(0, length).iterator(), i -> value(Array.get(array, i)), ']');
      }
    }

    private void object(Shape shape, Object owner) {
      Set<Field> hidden = secrets.get(owner.getClass()).fields();
      out.append(owner.getClass().getSimpleName());
      join(
          '{',
          shape.fields().stream().filter(field -> !field.isSynthetic()).iterator(),
          field -> {
            out.append(field.getName()).append('=');
            if (hidden.contains(field)) {
              out.append(HIDDEN);
            } else {
              value(Shape.read(field, owner));
            }
          },
          '}');
    }

    private void entry(Map.Entry<?, ?> entry) {
      value(entry.getKey());
      out.append('=');
      if (isSecretKey(entry.getKey())) {
        out.append(HIDDEN);
      } else {
        value(entry.getValue());
      }
    }

    private <T> void join(char open, Iterator<? extends T> items, Consumer<T> each, char close) {
      out.append(open);
      for (int count = 0; items.hasNext(); count++) {
        out.append(count == 0 ? "" : ", ");
        if (count == MAX_ELEMENTS || out.length() > MAX_LENGTH) {
          out.append("...");
          break;
        }
        each.accept(items.next());
      }
      out.append(close);
    }

    private static boolean isSecretKey(@Nullable Object key) {
      return (key instanceof String || key instanceof Enum)
          && Secrets.isSecretName(Text.shorten(Shape.text(key), MAX_TEXT));
    }

    private static String quotable(String text) {
      return Text.shorten(text, MAX_TEXT).replace("\\", "\\\\").replace("\"", "\\\"");
    }
  }
}
