package io.github.handrail.spring;

import java.lang.reflect.Field;
import java.sql.Connection;
import org.hibernate.engine.spi.SessionImplementor;
import org.springframework.util.ReflectionUtils;

/**
 * Puts the guarded connection in place of the one that a Hibernate session holds.
 *
 * <p>Hibernate has no setter for it. Wrapping the data source would need none, but would miss every
 * entity manager factory that was built on the bare pool.
 */
final class HibernateConnection {
  private HibernateConnection() {}

  /** Returns false, and changes nothing, unless the session holds {@code expected}. */
  @SuppressWarnings("ReferenceEquality")
  static boolean replace(SessionImplementor session, Connection expected, Connection next) {
    Object holder = session.getJdbcCoordinator().getLogicalConnection();
    Field field = ReflectionUtils.findField(holder.getClass(), "physicalConnection");
    if (field == null
        || !field.trySetAccessible()
        || ReflectionUtils.getField(field, holder) != expected) {
      return false;
    }
    ReflectionUtils.setField(field, holder, next);
    return true;
  }
}
