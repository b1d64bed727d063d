package io.github.handrail.internal.value;

import io.github.handrail.internal.value.Shape.Kind;
import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A class's {@link Shape} without what says nothing about a value: its caches, and the insides of
 * other libraries. Format 2 is built on this, so what it says of a class must never change.
 *
 * @param whole for comparing two values, with all their state
 * @param input for format 2, without packages and transient fields
 */
public record Content(Shape whole, Shape input) {
  private static final PerClass<Content> ALL = new PerClass<>(Content::inspect);
  private static final Pattern PACKAGE = Pattern.compile("^(\\[+L)?.*\\.");
  private static final Pattern COLLECTION_LIBRARY =
      Pattern.compile(
          "(kotlin|kotlinx|com\\.google\\.(common|protobuf)|org\\.hibernate"
              + "|org\\.eclipse\\.collections|org\\.apache\\.commons)\\..*");
  private static final Pattern JODA =
      Pattern.compile(
          "org\\.joda\\.(time\\.(Readable(Instant|Partial|Duration|Period|Interval)"
              + "|DateTimeZone|Chronology)|money\\.(BigMoneyProvider|CurrencyUnit))");
  private static final String JODA_ZONE = "org.joda.time.DateTimeZone";
  private static final Set<String> UPLOADS =
      Set.of(
          "org.springframework.web.multipart.MultipartFile",
          "org.springframework.http.codec.multipart.Part",
          "jakarta.servlet.http.Part",
          "javax.servlet.http.Part");
  private static final Set<String> SERIAL_WRITERS =
      Set.of("writeObject", "writeReplace", "writeExternal");

  static Content of(Object value) {
    return ALL.get(value.getClass());
  }

  /** A class's name as format 2 has it. */
  public static String withoutPackage(String className) {
    return PACKAGE.matcher(className).replaceFirst("$1");
  }

  /** Whether a field only remembers what can be computed from the others. */
  public static boolean isCache(Field field) {
    return (isTransient(field) && field.getName().toLowerCase(Locale.ROOT).contains("hashcode"))
        || (field.getName().endsWith("$delegate")
            && field.getType().getName().equals("kotlin.Lazy"))
        || Arrays.stream(field.getAnnotations())
            .anyMatch(mark -> mark.annotationType().getSimpleName().equals("LazyInit"));
  }

  /** Spells out a {@link Kind#JODA} value. Its own text leaves out the calendar and the zone. */
  static String jodaText(Object value) {
    try {
      return value + " " + value.getClass().getMethod("getChronology").invoke(value);
    } catch (NoSuchMethodException hasNone) {
      return value.toString();
    } catch (ReflectiveOperationException e) {
      throw ValueException.definition(value.getClass().getName() + " cannot be read.");
    }
  }

  private static Content inspect(Class<?> type) {
    Set<String> names =
        Shape.lineage(type).stream().map(Class::getName).collect(Collectors.toSet());
    Shape whole = whole(type, names);
    if (File.class.isAssignableFrom(type)
        || Path.class.isAssignableFrom(type)
        || names.stream().anyMatch(UPLOADS::contains)) {
      return new Content(whole, Shape.opaque(type, "it names content that cannot be seen"));
    }
    // A class that serializes itself, as a multimap does, keeps its state in transient fields.
    List<Field> lasting =
        whole.fields().stream()
            .filter(field -> !isTransient(field) || serializesItself(type))
            .toList();
    String name = whole.kind() == Kind.OPAQUE ? whole.name() : withoutPackage(whole.name());
    return new Content(
        whole, new Shape(whole.kind(), name, whole.own(), lasting, whole.obstacle()));
  }

  private static Shape whole(Class<?> type, Set<String> lineage) {
    Shape shape = Shape.ofType(type);
    if (Protobuf.isValue(type) || Protobuf.isBuilder(type)) {
      return leaf(Kind.PROTOBUF, Protobuf.name(type));
    } else if (type.getName().startsWith("org.joda.")
        && lineage.stream().anyMatch(JODA.asMatchPredicate())) {
      return leaf(Kind.JODA, lineage.contains(JODA_ZONE) ? JODA_ZONE : type.getName());
    } else if (shape.own()
        && shape.kind() != Kind.OBJECT
        && COLLECTION_LIBRARY.matcher(type.getName()).matches()) {
      return leaf(shape.kind(), shape.name());
    }
    List<Field> state = shape.fields().stream().filter(field -> !isCache(field)).toList();
    return new Shape(shape.kind(), shape.name(), shape.own(), state, shape.obstacle());
  }

  private static Shape leaf(Kind kind, String name) {
    return new Shape(kind, name, false, List.of(), "");
  }

  private static boolean isTransient(Field field) {
    return Modifier.isTransient(field.getModifiers());
  }

  private static boolean serializesItself(Class<?> type) {
    return Shape.lineage(type).stream()
        .flatMap(ancestor -> Arrays.stream(ancestor.getDeclaredMethods()))
        .anyMatch(method -> SERIAL_WRITERS.contains(method.getName()));
  }
}
