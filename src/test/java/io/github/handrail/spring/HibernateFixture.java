package io.github.handrail.spring;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestDatabase;
import io.github.handrail.support.TestHandler;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.OneToOne;
import jakarta.persistence.PreUpdate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/** A registry over Hibernate, whose factory has the bare pool, and one stored archive. */
abstract class HibernateFixture {
  @Entity(name = "folder")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Folder {
    @Id
    @GeneratedValue(strategy = GenerationType.TABLE)
    Long id;

    String title = "first";
    @ElementCollection List<String> tags = new ArrayList<>();
    @Embedded Place place = new Place();

    @Convert(converter = ColourNames.class)
    Colour colour = new Colour("red");

    @OneToOne(mappedBy = "folder", cascade = CascadeType.ALL)
    Cover cover;

    transient Runnable beforeUpdate = () -> {};

    @PreUpdate
    void announceUpdate() {
      beforeUpdate.run();
    }
  }

  @Entity(name = "archive")
  static class Archive extends Folder {
    int shelf;
  }

  @Entity(name = "cover")
  static class Cover {
    @Id int id;
    @OneToOne Folder folder;
  }

  @Embeddable
  static class Place {
    String room = "attic";
  }

  /** It has no equals, so Hibernate takes every folder for changed. */
  static class Colour {
    String name;

    Colour(String name) {
      this.name = name;
    }
  }

  static class ColourNames implements AttributeConverter<Colour, String> {
    @Override
    public String convertToDatabaseColumn(Colour colour) {
      return colour.name;
    }

    @Override
    public Colour convertToEntityAttribute(String name) {
      return new Colour(name);
    }
  }

  @Parameter Database kind;
  TestDatabase database;
  EntityManagerFactory factory;
  EntityManager entities;
  Registry registry;
  final Archive stored = new Archive();

  @BeforeEach
  void storeOneArchive() {
    database = kind.open();
    DataSource pool = database.pool(config -> {});
    var bean = new LocalContainerEntityManagerFactoryBean();
    bean.setDataSource(pool);
    bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    bean.setManagedTypes(
        PersistenceManagedTypes.of(
            Folder.class.getName(), Archive.class.getName(), Cover.class.getName()));
    bean.setJpaPropertyMap(
        Map.of("hibernate.hbm2ddl.auto", "create-only", "hibernate.jdbc.batch_size", 10));
    bean.afterPropertiesSet();
    factory = bean.getObject();
    entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
    var transactions = SpringTransactions.of(new JpaTransactionManager(factory), pool);
    registry = Registry.builder().dataSource(pool).transactions(transactions).build();
    mutate(() -> entities.persist(stored));
  }

  @AfterEach
  void close() {
    if (registry != null) {
      registry.close();
      factory.close();
      database.close();
    }
  }

  BaseHandler<Void, Void> handler(HandlerOptions options, Runnable work) {
    return TestHandler.<Void, Void>of(
            UUID.randomUUID().toString(),
            (input, ctx) -> {
              work.run();
              return Result.ok();
            })
        .options(options)
        .register(registry);
  }

  void mutate(Runnable work) {
    handler(HandlerOptions.mutation(), work)
        .handle(null, RequestContext.anonymous())
        .orElseRethrow();
  }

  Archive archive() {
    return entities.find(Archive.class, stored.id);
  }
}
