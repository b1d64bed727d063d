package io.github.handrail.contract;

import io.github.handrail.HandlerContext;
import io.github.handrail.Registry;
import io.github.handrail.support.Database;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PostCommitInsertEventListener;
import org.hibernate.event.spi.PostInsertEvent;
import org.hibernate.persister.entity.EntityPersister;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Spring's JPA manager owns the transaction, and SQL goes through Hibernate. Hibernate starts
 * slowly, so one of these serves a whole class, on each test's pool in turn.
 */
final class JpaStack extends SpringStack {
  /** A row of {@code documents}, whose title is unique. */
  @Entity
  @Table(name = "documents")
  static class Document {
    @Id int id;
    String title;
    @Version int version;
    transient Runnable onceCommitted = () -> {};

    Document() {}

    Document(int id, String title) {
      this.id = id;
      this.title = title;
    }
  }

  private static final class OnceCommitted implements PostCommitInsertEventListener {
    @Override
    public boolean requiresPostCommitHandling(EntityPersister persister) {
      return true;
    }

    @Override
    public void onPostInsert(PostInsertEvent event) {
      ((Document) event.getEntity()).onceCommitted.run();
    }

    @Override
    public void onPostInsertCommitFailed(PostInsertEvent event) {}
  }

  private final DelegatingDataSource current = new DelegatingDataSource();
  final EntityManagerFactory factory;
  final EntityManager entities;

  /** Sends SQL through JdbcTemplate, for JPA marks a transaction for good at any error it sees. */
  boolean hidesErrorsFromJpa;

  JpaStack(Database kind) {
    var bean = new LocalContainerEntityManagerFactoryBean();
    bean.setDataSource(current);
    bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    bean.setManagedTypes(PersistenceManagedTypes.of(Document.class.getName()));

    bean.setJpaPropertyMap(
        Map.of(
            "hibernate.boot.allow_jdbc_metadata_access",
            "false",
            "jakarta.persistence.database-product-name",
            Dialect.hibernateName(kind)));
    bean.afterPropertiesSet();
    factory = bean.getObject();
    factory
        .unwrap(SessionFactoryImplementor.class)
        .getEventListenerRegistry()
        .appendListeners(EventType.POST_COMMIT_INSERT, new OnceCommitted());
    entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
  }

  @Override
  public void connect(Registry.Builder registry, DataSource pool) {
    current.setTargetDataSource(pool);
    super.connect(registry, pool);
  }

  @Override
  Stack another(Database kind) {
    return new JpaStack(kind);
  }

  @Override
  void close() {
    factory.close();
  }

  @Override
  PlatformTransactionManager newManager(DataSource pool) {
    var made = new JpaTransactionManager(factory);
    made.setDataSource(pool);
    return made;
  }

  @Override
  boolean sharesAHeldConnection() {
    return false;
  }

  @Override
  public void update(HandlerContext ctx, String sql) {
    if (hidesErrorsFromJpa) {
      super.update(ctx, sql);
    } else {
      entities.createNativeQuery(sql).executeUpdate();
    }
  }

  @Override
  public List<Long> query(HandlerContext ctx, String sql) {
    if (hidesErrorsFromJpa) {
      return super.query(ctx, sql);
    }
    List<?> rows = entities.createNativeQuery(sql).getResultList();
    return rows.stream().map(value -> ((Number) value).longValue()).toList();
  }
}
