package io.github.handrail.spring;

import java.lang.reflect.Field;
import java.sql.Connection;
import java.util.Optional;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.util.ReflectionUtils;

/**
 * Finds the connection that a Hibernate session holds, and puts the guarded one in its place.
 *
 * <p>Hibernate has no setter for it. Wrapping the data source would need none, but would miss every
 * entity manager factory that was built on the bare pool.
 */
final class HibernateConnection {
  private static final String FIELD = "physicalConnection";

  private HibernateConnection() {}

  /** Returns false, and changes nothing, unless the session holds {@code expected}. */
  @SuppressWarnings("ReferenceEquality")
  static boolean replace(SessionImplementor session, Connection expected, Connection next) {
    Object holder = session.getJdbcCoordinator().getLogicalConnection();
    Field field = open(holder, FIELD);
    if (field == null || ReflectionUtils.getField(field, holder) != expected) {
      return false;
    }
    ReflectionUtils.setField(field, holder, next);
    return true;
  }

  /**
   * Looks into the JPA manager's transaction object. Borrows nothing, so any thread may call it.
   */
  static Optional<Connection> of(Object transaction) {
    return read(transaction, "entityManagerHolder") instanceof EntityManagerHolder holder
            && holder.getEntityManager().getDelegate() instanceof SessionImplementor session
            && read(session.getJdbcCoordinator().getLogicalConnection(), FIELD)
                instanceof Connection connection
        ? Optional.of(connection)
        : Optional.empty();
  }

  private static @Nullable Object read(Object owner, String name) {
    Field field = open(owner, name);
    return field == null ? null : ReflectionUtils.getField(field, owner);
  }

  private static @Nullable Field open(Object owner, String name) {
    Field field = ReflectionUtils.findField(owner.getClass(), name);
    return field != null && field.trySetAccessible() ? field : null;
  }
}
