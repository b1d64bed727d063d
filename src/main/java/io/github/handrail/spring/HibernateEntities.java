package io.github.handrail.spring;

import java.sql.Connection;
import org.hibernate.FlushMode;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Hibernate's persistence context. JPA itself has no way to ask what one holds. */
final class HibernateEntities implements Entities {
  private final SessionImplementor session;
  private final FlushedWrites flushed;

  private HibernateEntities(SessionImplementor session) {
    this.session = session;
    flushed = FlushedWrites.of(session);
  }

  static @Nullable Entities find(PlatformTransactionManager manager) {
    return manager instanceof ResourceTransactionManager local
            && TransactionSynchronizationManager.getResource(local.getResourceFactory())
                instanceof EntityManagerHolder holder
            && holder.getEntityManager().getDelegate() instanceof SessionImplementor session
        ? new HibernateEntities(session)
        : null;
  }

  @Override
  public boolean replaceConnection(Connection expected, Connection next) {
    return HibernateConnection.replace(session, expected, next);
  }

  @Override
  public boolean hasFinished() {
    return !session.getTransaction().isActive();
  }

  @Override
  public void onCommit(Runnable action) {
    if (!hasFinished()) {
      CommitListener.add(session.getTransaction(), action);
    }
  }

  @Override
  public Snapshot snapshot(boolean query) {
    return new SessionSnapshot(session, flushed, query);
  }

  @Override
  public boolean isFlushing() {
    PersistenceContext context = session.getPersistenceContextInternal();
    return context.isFlushing() || context.getCascadeLevel() > 0;
  }

  @Override
  public Runnable holdBackWrites() {
    FlushMode before = session.getHibernateFlushMode();
    session.setHibernateFlushMode(FlushMode.MANUAL);
    return () -> session.setHibernateFlushMode(before);
  }
}
