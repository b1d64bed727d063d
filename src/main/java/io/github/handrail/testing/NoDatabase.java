package io.github.handrail.testing;

import io.github.handrail.MisuseException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Savepoint;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Just enough JDBC for transactions and savepoints with nothing in them. It refuses all SQL. */
final class NoDatabase implements InvocationHandler {

  private NoDatabase() {}

  static DataSource dataSource() {
    return stub(DataSource.class);
  }

  private static <T> T stub(Class<T> type) {
    ClassLoader loader = NoDatabase.class.getClassLoader();
    return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, new NoDatabase()));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) {
    return switch (method.getName()) {
      case "getConnection" -> stub(Connection.class);
      case "getMetaData" -> stub(DatabaseMetaData.class);
      case "setSavepoint" -> stub(Savepoint.class);
      case "getDatabaseProductName", "toString" -> "no database";
      case "commit", "rollback", "releaseSavepoint", "close" -> null;
      case "setAutoCommit", "setTransactionIsolation" -> null;
      case "getAutoCommit" -> true;
      case "getTransactionIsolation" -> Connection.TRANSACTION_READ_COMMITTED;
      default ->
          throw new MisuseException(
              "This TestRegistry has no database. For SQL and idempotency keys, use"
                  + " TestRegistry.create(builder -> builder.dataSource(pool)).");
    };
  }
}
