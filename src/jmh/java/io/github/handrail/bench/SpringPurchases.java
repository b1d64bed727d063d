package io.github.handrail.bench;

import javax.sql.DataSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/** A {@link Purchase} in a {@code @Transactional} service, with {@code JdbcTemplate}. */
@Transactional
class SpringPurchases {
  private final JdbcTemplate jdbc;
  private final Part part;

  SpringPurchases(JdbcTemplate jdbc, Part part) {
    this.jdbc = jdbc;
    this.part = part;
  }

  static SpringPurchases on(DataSource pool) {
    var manager = new JdbcTransactionManager(pool);
    var jdbc = new JdbcTemplate(pool);
    return proxy(new SpringPurchases(jdbc, proxy(new Part(jdbc), manager)), manager);
  }

  /** Makes the proxy that an application context would. */
  @SuppressWarnings("unchecked") // It is a subclass of the service's class.
  static <T> T proxy(T service, TransactionManager manager) {
    var factory = new ProxyFactory(service);
    factory.addAdvice(
        new TransactionInterceptor(manager, new AnnotationTransactionAttributeSource(false)));
    return (T) factory.getProxy();
  }

  void buy(Purchase purchase) {
    jdbc.update(Purchase.INSERT, purchase.id(), price(purchase));
    jdbc.batchUpdate(Purchase.INSERT_LINE, purchase.lineRows());
    jdbc.update(Purchase.TAKE, purchase.item());
  }

  void keyed(Purchase purchase) {
    String key = Orders.freshKey();
    jdbc.update("insert into request_keys (id) values (?)", key);
    jdbc.update(Purchase.AUDIT, purchase.id());
    buy(purchase);
    jdbc.update("update request_keys set response = ? where id = ?", "7", key);
  }

  /** Each write is a call to another service that joins the transaction, so none is batched. */
  void composed(Purchase purchase) {
    purchase.writes(price(purchase)).forEach(part::write);
  }

  private int price(Purchase purchase) {
    return jdbc.queryForObject(Purchase.READ, Integer.class, purchase.item());
  }

  @Transactional
  static class Part {
    private final JdbcTemplate jdbc;

    Part(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    void write(Purchase.Write write) {
      jdbc.update(write.sql(), write.values().toArray());
    }
  }
}
