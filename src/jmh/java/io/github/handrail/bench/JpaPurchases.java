package io.github.handrail.bench;

import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.data.domain.Persistable;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.NativeQuery;
import org.springframework.data.jpa.repository.support.JpaRepositoryFactory;
import org.springframework.data.repository.CrudRepository;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.annotation.Transactional;

/** A {@link Purchase} in a {@code @Transactional} service, with Spring Data JPA. */
@Transactional
class JpaPurchases {
  private final Heads heads;
  private final Lines lines;

  JpaPurchases(JpaRepositoryFactory repositories) {
    heads = repositories.getRepository(Heads.class);
    lines = repositories.getRepository(Lines.class);
  }

  static EntityManagerFactory factory(DataSource pool) {
    var bean = new LocalContainerEntityManagerFactoryBean();
    bean.setDataSource(pool);
    bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    bean.setManagedTypes(PersistenceManagedTypes.of(Head.class.getName(), Line.class.getName()));
    bean.setJpaPropertyMap(
        Map.of("hibernate.jdbc.batch_size", 50, "hibernate.order_inserts", true));
    bean.afterPropertiesSet();
    return bean.getObject();
  }

  static JpaPurchases on(EntityManagerFactory factory) {
    var entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
    var service = new JpaPurchases(new JpaRepositoryFactory(entities));
    return SpringPurchases.proxy(service, new JpaTransactionManager(factory));
  }

  void buy(Purchase purchase) {
    heads.save(new Head(purchase.id(), heads.price(purchase.item())));
    lines.saveAll(purchase.lineIds().stream().map(id -> new Line(id, purchase.id())).toList());
    heads.take(purchase.item());
  }

  interface Heads extends CrudRepository<Head, Integer> {
    @NativeQuery(Purchase.READ)
    int price(int item);

    @Modifying
    @NativeQuery(Purchase.TAKE)
    void take(int item);
  }

  interface Lines extends CrudRepository<Line, Integer> {}

  /** Says that it is new, or else {@code save} would first select it by its id. */
  @MappedSuperclass
  abstract static class NewRow implements Persistable<Integer> {
    @Id int id;

    @Override
    public Integer getId() {
      return id;
    }

    @Override
    public boolean isNew() {
      return true;
    }
  }

  @Entity(name = "purchase")
  static class Head extends NewRow {
    int total;

    Head() {}

    Head(int id, int total) {
      this.id = id;
      this.total = total;
    }
  }

  @Entity(name = "line")
  static class Line extends NewRow {
    int purchase;

    Line() {}

    Line(int id, int purchase) {
      this.id = id;
      this.purchase = purchase;
    }
  }
}
