package io.github.handrail.internal.dialect;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;

/** What only MariaDB's own driver needs. It is reached by reflection, and never linked. */
final class MariaDbDriver {
  private MariaDbDriver() {}

  /**
   * Closes the socket beneath a connection. This driver's {@code abort} first reads from it, which
   * waits for the very statement that is to be aborted.
   */
  static void closeSocket(Connection pooled) {
    try {
      ClassLoader loader = Sql.driverLoader(pooled);
      Class<?> type = Class.forName("org.mariadb.jdbc.Connection", false, loader);
      Object client = type.getMethod("getClient").invoke(pooled.unwrap(type));
      // With several hosts in the URL, the client stands in for the current host's.
      Object current = requireNonNullElse(Sql.field(client, "currentClient"), client);
      if (Sql.field(current, "socket") instanceof Socket socket) {
        socket.close();
      }
    } catch (ReflectiveOperationException | SQLException | IOException anotherDriver) {
      // The abort that follows has to do.
    }
  }
}
