package io.github.handrail.spring;

import static org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer.UNFETCHED_PROPERTY;

import java.util.Objects;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.type.BasicType;
import org.hibernate.type.CompositeType;
import org.hibernate.type.Type;
import org.hibernate.type.descriptor.converter.spi.BasicValueConverter;
import org.jspecify.annotations.Nullable;

/**
 * Copies and compares an entity's values. Hibernate's own dirty check will not do: it misses an
 * inverse one-to-one, over which a flush cascades, and flags a converted value that has no {@code
 * equals}.
 */
@SuppressWarnings("ReferenceEquality")
final class PropertyValues {
  private PropertyValues() {}

  static @Nullable Object[] copy(Object entity, EntityEntry entry, SessionImplementor session) {
    @Nullable Object[] values = entry.getPersister().getValues(entity);
    Type[] types = entry.getPersister().getPropertyTypes();
    for (int i = 0; i < values.length; i++) {
      if (values[i] != UNFETCHED_PROPERTY) {
        values[i] = types[i].deepCopy(values[i], session.getFactory());
      }
    }
    return values;
  }

  /** A lazy property that was unfetched before is compared with what was loaded for it since. */
  static boolean areStill(@Nullable Object[] before, Object entity, EntityEntry entry) {
    Object[] now = entry.getPersister().getValues(entity);
    Type[] types = entry.getPersister().getPropertyTypes();
    for (int i = 0; i < now.length; i++) {
      Object old = before[i] == UNFETCHED_PROPERTY ? entry.getLoadedState()[i] : before[i];
      if (now[i] != UNFETCHED_PROPERTY && !same(types[i], old, now[i])) {
        return false;
      }
    }
    return true;
  }

  @SuppressWarnings("unchecked") // The converter is that of these values' property.
  private static boolean same(Type type, @Nullable Object old, @Nullable Object now) {
    if (old == now) {
      return true;
    } else if (old == UNFETCHED_PROPERTY || type.isAssociationType()) {
      return false;
    } else if (type instanceof CompositeType embedded && old != null && now != null) {
      Type[] types = embedded.getSubtypes();
      Object[] oldParts = embedded.getPropertyValues(old);
      Object[] parts = embedded.getPropertyValues(now);
      int i = 0;
      while (i < types.length && same(types[i], oldParts[i], parts[i])) {
        i++;
      }
      return i == types.length;
    } else if (type.isSame(old, now)) {
      return true;
    }
    var converter =
        type instanceof BasicType<?> basic
            ? (BasicValueConverter<@Nullable Object, ?>) basic.getValueConverter()
            : null;
    return converter != null
        && Objects.deepEquals(converter.toRelationalValue(old), converter.toRelationalValue(now));
  }
}
