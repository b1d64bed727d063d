package io.github.handrail.pools;

import com.mchange.v2.c3p0.ComboPooledDataSource;
import com.zaxxer.hikari.HikariDataSource;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;

/** The common connection pools, each with no setting but those it cannot start without. */
enum Pool {
  HIKARI,
  AGROAL,
  DBCP2,
  TOMCAT,
  C3P0;

  /** A running pool, and how many connections it can lend at once. */
  record Running(DataSource source, int size, AutoCloseable stop) {}

  private static final int AGROAL_SIZE = 4;

  Running start(String url) throws SQLException {
    return switch (this) {
      case HIKARI -> {
        var pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.validate(); // Fills in the default size.
        yield new Running(pool, pool.getMaximumPoolSize(), pool);
      }
      case AGROAL -> {
        var settings = new AgroalDataSourceConfigurationSupplier();
        settings
            .connectionPoolConfiguration()
            .maxSize(AGROAL_SIZE)
            .connectionFactoryConfiguration()
            .jdbcUrl(url);
        var pool = AgroalDataSource.from(settings);
        yield new Running(pool, AGROAL_SIZE, pool);
      }
      case DBCP2 -> {
        var pool = new BasicDataSource();
        pool.setUrl(url);
        yield new Running(pool, pool.getMaxTotal(), pool);
      }
      case TOMCAT -> {
        var pool = new org.apache.tomcat.jdbc.pool.DataSource();
        pool.setUrl(url);
        // It could grow to 100, which is all that a server allows by default.
        yield new Running(pool, pool.getInitialSize(), () -> pool.close(true));
      }
      case C3P0 -> {
        var pool = new ComboPooledDataSource();
        pool.setJdbcUrl(url);
        yield new Running(pool, pool.getMaxPoolSize(), pool);
      }
    };
  }
}
