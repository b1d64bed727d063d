package io.github.handrail.internal.value;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collection;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How to take the instances of one class apart without calling its getters or its {@code toString}.
 * Fingerprints are built on this, so what it says of a supported class must never change.
 *
 * @param name the class's name, or that of the public type which a JDK value implements
 * @param own whether it is an object or a collection of a class from outside the JDK
 * @param fields the instance fields that count, readable and sorted by name
 * @param obstacle why the class is {@link Kind#OPAQUE}
 */
record Shape(Kind kind, String name, boolean own, List<Field> fields, String obstacle) {
  enum Kind {
    STRING,
    BOXED,
    /** An enum constant or a JDK value that {@link Shape#text} spells out. */
    VALUE,
    OPTIONAL,
    ARRAY,
    BUFFER,
    LIST,
    SET,
    MAP,
    ENTRY,
    JSON_NODE,
    /** This kind and the next are told from objects only by {@link Content}. */
    PROTOBUF,
    JODA,
    OBJECT,
    OPAQUE
  }

  private static final Set<Kind> SCALARS = Set.of(Kind.STRING, Kind.BOXED, Kind.VALUE);
  private static final Set<Class<?>> BOXES =
      Set.of(
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class);
  private static final Set<Class<?>> OPTIONALS =
      Set.of(Optional.class, OptionalInt.class, OptionalLong.class, OptionalDouble.class);
  private static final Set<Class<?>> STATELESS_BASES =
      Set.of(Object.class, Record.class, Number.class);

  /** A subtype stands before its supertype. */
  private static final List<Class<?>> VALUES =
      List.of(
          BigDecimal.class,
          BigInteger.class,
          UUID.class,
          ZoneId.class,
          Timestamp.class,
          Date.class,
          Calendar.class,
          TimeZone.class,
          URI.class,
          URL.class,
          InetAddress.class,
          Locale.class,
          Currency.class,
          Charset.class,
          Path.class,
          File.class,
          Pattern.class,
          Class.class,
          BitSet.class,
          StringBuilder.class,
          StringBuffer.class,
          AtomicBoolean.class,
          AtomicInteger.class,
          AtomicLong.class);

  private static final PerClass<Shape> SHAPES = new PerClass<>(Shape::inspect);

  static Shape of(Object value) {
    return ofType(value.getClass());
  }

  static Shape ofType(Class<?> type) {
    return SHAPES.get(type);
  }

  /** Spells out a {@link Kind#VALUE}, the same in every time zone and locale. */
  @SuppressWarnings("JavaUtilDate")
  static String text(Object value) {
    if (value instanceof Enum<?> constant) {
      return constant.name();
    } else if (value instanceof Timestamp timestamp) {
      return timestamp.toInstant().toString();
    } else if (value instanceof Date date) {
      return Long.toString(date.getTime());
    } else if (value instanceof Calendar calendar) {
      return calendar.getTimeInMillis() + " " + calendar.getTimeZone().getID();
    } else if (value instanceof TimeZone zone) {
      return zone.getID();
    } else if (value instanceof InetAddress address) {
      return address.getHostAddress();
    } else if (value instanceof Pattern pattern) {
      return pattern.flags() + " " + pattern.pattern();
    } else if (value instanceof Class<?> type) {
      return type.getName();
    }
    return value.toString();
  }

  /** The content of a {@link Kind#OPTIONAL}. */
  static @Nullable Object content(Object optional) {
    if (optional instanceof OptionalInt number) {
      return number.isPresent() ? number.getAsInt() : null;
    } else if (optional instanceof OptionalLong number) {
      return number.isPresent() ? number.getAsLong() : null;
    } else if (optional instanceof OptionalDouble number) {
      return number.isPresent() ? number.getAsDouble() : null;
    }
    return ((Optional<?>) optional).orElse(null);
  }

  static @Nullable Object read(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new LinkageError("A field that was made accessible is not: " + field, e);
    }
  }

  private static Shape inspect(Class<?> type) {
    if (Enum.class.isAssignableFrom(type)) {
      // A constant with a body is an instance of an anonymous subclass.
      return leaf(Kind.VALUE, type.isEnum() ? type : type.getSuperclass());
    } else if (type.isArray()) {
      return leaf(Kind.ARRAY, type);
    }
    return isJdk(type) ? inspectJdk(type) : inspectForeign(type);
  }

  private static Shape inspectJdk(Class<?> type) {
    if (type == String.class) {
      return leaf(Kind.STRING, type);
    } else if (BOXES.contains(type)) {
      return leaf(Kind.BOXED, type);
    } else if (OPTIONALS.contains(type)) {
      return leaf(Kind.OPTIONAL, type);
    } else if (ByteBuffer.class.isAssignableFrom(type)) {
      return leaf(Kind.BUFFER, ByteBuffer.class);
    } else if (Map.Entry.class.isAssignableFrom(type)) {
      return leaf(Kind.ENTRY, Map.Entry.class);
    }
    for (Class<?> value : VALUES) {
      if (value.isAssignableFrom(type)) {
        return leaf(Kind.VALUE, value);
      }
    }
    if (type.getPackageName().equals("java.time")
        && (TemporalAccessor.class.isAssignableFrom(type)
            || TemporalAmount.class.isAssignableFrom(type))) {
      return leaf(Kind.VALUE, type);
    }
    Kind kind = containerOrObject(type);
    return kind != Kind.OBJECT || type == Object.class ? leaf(kind, type) : notData(type);
  }

  private static Shape inspectForeign(Class<?> type) {
    Class<?> base = type;
    for (; !isJdk(base); base = base.getSuperclass()) {
      // By name, so that Jackson is not loaded for those who do not use it.
      if (base.getName().equals("tools.jackson.databind.JsonNode")) {
        return leaf(Kind.JSON_NODE, base);
      }
    }
    Kind kind = type.isRecord() ? Kind.OBJECT : containerOrObject(type);
    if (kind != Kind.OBJECT) {
      // One written from scratch keeps its elements in its fields, with caches beside them.
      boolean fromScratch = base == Object.class || Modifier.isAbstract(base.getModifiers());
      return withFields(kind, type, field -> !fromScratch || isLabel(field));
    }
    boolean data =
        STATELESS_BASES.contains(base)
            && !type.isHidden()
            && !Iterator.class.isAssignableFrom(type);
    return data ? withFields(kind, type, field -> true) : notData(type);
  }

  private static Kind containerOrObject(Class<?> type) {
    if (Map.class.isAssignableFrom(type)) {
      return Kind.MAP;
    } else if (Set.class.isAssignableFrom(type)) {
      return Kind.SET;
    }
    return Collection.class.isAssignableFrom(type) ? Kind.LIST : Kind.OBJECT;
  }

  private static boolean isLabel(Field field) {
    Class<?> type = field.getType();
    boolean scalar =
        type.isPrimitive()
            || type.isEnum()
            || (isJdk(type) && SCALARS.contains(inspectJdk(type).kind()));
    return scalar && !Modifier.isTransient(field.getModifiers());
  }

  private static Shape withFields(Kind kind, Class<?> type, Predicate<Field> counts) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> owner = type; !isJdk(owner); owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers())
            || !counts.test(field)
            || (field.isSynthetic() && field.getName().startsWith("this$"))) {
          continue;
        }
        if (!field.trySetAccessible()) {
          return opaque(
              type,
              "its fields are closed; add `opens "
                  + owner.getPackageName()
                  + ";` to module "
                  + owner.getModule().getName());
        }
        fields.add(field);
      }
    }
    // The sort is stable, so a field stands before one that it hides.
    fields.sort(Comparator.comparing(Field::getName));
    return new Shape(kind, type.getName(), true, List.copyOf(fields), "");
  }

  private static Shape leaf(Kind kind, Class<?> type) {
    return new Shape(kind, type.getName(), false, List.of(), "");
  }

  private static Shape notData(Class<?> type) {
    return opaque(type, "it is not plain data; pass its content, or an id for it");
  }

  static Shape opaque(Class<?> type, String obstacle) {
    return new Shape(Kind.OPAQUE, type.getName(), false, List.of(), obstacle);
  }

  /** The class with its superclasses and interfaces, except those of the JDK. */
  static Set<Class<?>> lineage(@Nullable Class<?> type) {
    Set<Class<?>> lineage = new HashSet<>();
    if (type != null && !isJdk(type)) {
      lineage.add(type);
      lineage.addAll(lineage(type.getSuperclass()));
      for (Class<?> implemented : type.getInterfaces()) {
        lineage.addAll(lineage(implemented));
      }
    }
    return lineage;
  }

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }
}
