package io.github.handrail.pools;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.UUID;
import java.util.logging.Logger;
import javax.sql.DataSource;

/** Gives a data source a URL, so that faults can sit beneath a pool that is set up by URL alone. */
final class SourceDriver implements Driver, AutoCloseable {
  private final String url = "jdbc:source:" + UUID.randomUUID();
  private final DataSource source;

  private SourceDriver(DataSource source) {
    this.source = source;
  }

  static SourceDriver register(DataSource source) throws SQLException {
    var driver = new SourceDriver(source);
    DriverManager.registerDriver(driver);
    return driver;
  }

  String url() {
    return url;
  }

  @Override
  public Connection connect(String url, Properties info) throws SQLException {
    return acceptsURL(url) ? source.getConnection() : null;
  }

  @Override
  public boolean acceptsURL(String url) {
    return this.url.equals(url);
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() {
    return Logger.getGlobal();
  }

  @Override
  public void close() throws SQLException {
    DriverManager.deregisterDriver(this);
  }
}
