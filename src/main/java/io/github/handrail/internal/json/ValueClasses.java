package io.github.handrail.internal.json;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.github.handrail.internal.value.Content;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.introspect.PotentialCreator;

/**
 * Supplies the annotations that sealed types and immutable classes lack. A wrong guess does no
 * harm, since every output is read back and compared before it is stored.
 */
final class ValueClasses extends NopAnnotationIntrospector {
  private static final JsonTypeInfo.Value BY_NAME =
      JsonTypeInfo.Value.construct(
          JsonTypeInfo.Id.NAME, JsonTypeInfo.As.WRAPPER_ARRAY, null, null, false, true);

  @Override
  public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(MapperConfig<?> config, Annotated a) {
    return a instanceof AnnotatedClass && isInSealedFamily(a.getRawType()) ? BY_NAME : null;
  }

  @Override
  public @Nullable String findTypeName(MapperConfig<?> config, AnnotatedClass type) {
    return isInSealedFamily(type.getRawType()) ? Content.withoutPackage(type.getName()) : null;
  }

  /** The JDK seals types of its own, and the compiler an enum whose constants have bodies. */
  private static boolean isInSealedFamily(@Nullable Class<?> type) {
    return type != null
        && !type.getName().startsWith("java.")
        && ((type.isSealed() && !type.isEnum())
            || isInSealedFamily(type.getSuperclass())
            || Arrays.stream(type.getInterfaces()).anyMatch(ValueClasses::isInSealedFamily));
  }

  @Override
  public boolean hasIgnoreMarker(MapperConfig<?> config, AnnotatedMember member) {
    return member.getMember() instanceof Field field && Content.isCache(field);
  }

  @Override
  public @Nullable PotentialCreator findPreferredCreator(
      MapperConfig<?> config,
      AnnotatedClass type,
      List<PotentialCreator> constructors,
      List<PotentialCreator> factories,
      Optional<PotentialCreator> withoutParameters) {
    return withoutParameters.isPresent()
        ? null
        : constructors.stream()
            .filter(creator -> !fieldsSetBy(creator.creator().getMember()).isEmpty())
            .max(Comparator.comparingInt(PotentialCreator::paramCount))
            .map(creator -> creator.overrideMode(JsonCreator.Mode.PROPERTIES))
            .orElse(null);
  }

  @Override
  public @Nullable String findImplicitPropertyName(MapperConfig<?> config, AnnotatedMember member) {
    if (member instanceof AnnotatedParameter parameter) {
      List<String> names = fieldsSetBy(parameter.getOwner().getMember());
      return names.isEmpty() ? null : names.get(parameter.getIndex());
    }
    return null;
  }

  /**
   * The field for each parameter, or nothing if one has none. Lombok and Kotlin record no names,
   * but their parameters are in the order of the fields.
   */
  private static List<String> fieldsSetBy(Object creator) {
    if (!(creator instanceof Constructor<?> constructor)) {
      return List.of();
    }
    List<Field> free = fields(constructor.getDeclaringClass());
    List<String> names = new ArrayList<>();
    for (Parameter parameter : constructor.getParameters()) {
      Optional<Field> match =
          free.stream()
              .filter(
                  field ->
                      parameter.isNamePresent()
                          ? field.getName().equals(parameter.getName())
                          : field.getType() == parameter.getType())
              .findFirst();
      if (match.isEmpty()) {
        return List.of();
      }
      free.remove(match.get());
      names.add(match.get().getName());
    }
    return names;
  }

  private static List<Field> fields(@Nullable Class<?> type) {
    if (type == null || type.getName().startsWith("java.")) {
      return new ArrayList<>();
    }
    List<Field> fields = fields(type.getSuperclass());
    for (Field field : type.getDeclaredFields()) {
      if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
        fields.add(field);
      }
    }
    return fields;
  }
}
