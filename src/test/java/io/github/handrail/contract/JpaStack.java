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
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Spring's JPA manager owns the transaction, and SQL goes through Hibernate, past the guard.
 * Hibernate starts slowly, so one of these serves a whole class, on each test's pool in turn.
 */
final class JpaStack extends SpringStack {
  /** A row of {@code documents}, whose title is unique. */
  @Entity
  @Table(name = "documents")
  static class Document {
    @Id int id;
    String title;
    @Version int version;

    Document() {}

    Document(int id, String title) {
      this.id = id;
      this.title = title;
    }
  }

  private final DelegatingDataSource current = new DelegatingDataSource();
  final EntityManagerFactory factory;
  final EntityManager entities;

  JpaStack(Database kind) {
    var bean = new LocalContainerEntityManagerFactoryBean();
    bean.setDataSource(current);
    bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    bean.setManagedTypes(PersistenceManagedTypes.of(Document.class.getName()));
    String product =
        switch (kind) {
          case POSTGRESQL -> "PostgreSQL";
          case MARIADB -> "MariaDB";
          default -> kind.name();
        };
    bean.setJpaPropertyMap(
        Map.of(
            "hibernate.boot.allow_jdbc_metadata_access",
            "false",
            "jakarta.persistence.database-product-name",
            product));
    bean.afterPropertiesSet();
    factory = bean.getObject();
    entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
  }

  @Override
  public void connect(Registry.Builder registry, DataSource pool) {
    current.setTargetDataSource(pool);
    super.connect(registry, current);
  }

  @Override
  PlatformTransactionManager newManager(DataSource pool) {
    return new JpaTransactionManager(factory);
  }

  @Override
  public void update(HandlerContext ctx, String sql) {
    entities.createNativeQuery(sql).executeUpdate();
  }

  @Override
  public List<Long> query(HandlerContext ctx, String sql) {
    List<?> rows = entities.createNativeQuery(sql).getResultList();
    return rows.stream().map(value -> ((Number) value).longValue()).toList();
  }
}
