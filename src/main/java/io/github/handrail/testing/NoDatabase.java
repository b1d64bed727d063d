package io.github.handrail.testing;

import static java.util.Objects.requireNonNull;

import io.github.handrail.MisuseException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Just enough JDBC for transactions, savepoints and idempotency keys. It refuses all other SQL. */
final class NoDatabase {
  private NoDatabase() {}

  private interface Methods {
    @Nullable Object call(String name, Object[] arguments);
  }

  static DataSource dataSource() {
    var keys = new KeysInMemory();
    return stub(
        DataSource.class,
        (name, arguments) -> name.equals("getConnection") ? connection(keys.open()) : fixed(name));
  }

  private static Connection connection(KeysInMemory.Transaction keys) {
    return stub(
        Connection.class,
        (name, arguments) ->
            switch (name) {
              case "commit" -> keys.end(true);
              case "rollback", "close" -> arguments == null ? keys.end(false) : null;
              case "prepareStatement" -> statement(keys, ofKeys(arguments[0]));
              case "createStatement" -> statement(keys, "");
              default -> fixed(name);
            });
  }

  private static PreparedStatement statement(KeysInMemory.Transaction keys, String prepared) {
    List<@Nullable Object> values = new ArrayList<>();
    return stub(
        PreparedStatement.class,
        (name, arguments) ->
            switch (name) {
              case "setBytes", "setObject" -> values.add(arguments[1]);
              case "execute" ->
                  keys.update(arguments == null ? prepared : ofKeys(arguments[0]), values);
              case "executeQuery" ->
                  rows(keys.query(arguments == null ? prepared : ofKeys(arguments[0]), values));
              case "getUpdateCount" -> keys.updateCount;
              case "executeBatch" -> prepared.isEmpty() ? fixed(name) : new int[0];
              default -> fixed(name);
            });
  }

  private static ResultSet rows(List<List<@Nullable Object>> all) {
    Iterator<List<@Nullable Object>> rest = all.iterator();
    var current = new AtomicReference<List<@Nullable Object>>(List.of());
    return stub(
        ResultSet.class,
        (name, arguments) -> {
          if (name.equals("next")) {
            boolean more = rest.hasNext();
            current.set(more ? rest.next() : List.of());
            return more;
          }
          return arguments == null
              ? fixed(name)
              : requireNonNull(current.get()).get((int) arguments[0] - 1);
        });
  }

  /** Answers the calls that need no state. */
  private static @Nullable Object fixed(String method) {
    return switch (method) {
      case "getMetaData" -> stub(DatabaseMetaData.class, (name, arguments) -> fixed(name));
      case "setSavepoint" -> stub(Savepoint.class, (name, arguments) -> fixed(name));
      case "getDatabaseProductName", "getURL", "toString" -> "Handrail TestRegistry";
      case "releaseSavepoint", "close", "cancel", "getWarnings", "clearWarnings" -> null;
      case "setAutoCommit", "setTransactionIsolation", "setNetworkTimeout" -> null;
      case "getAutoCommit" -> true;
      case "isClosed" -> false;
      case "getNetworkTimeout" -> 0;
      case "getTransactionIsolation" -> Connection.TRANSACTION_READ_COMMITTED;
      default -> throw refusal();
    };
  }

  private static String ofKeys(Object sql) {
    if (!sql.toString().contains("handrail_idempotency")) {
      throw refusal();
    }
    return sql.toString();
  }

  private static MisuseException refusal() {
    return new MisuseException(
        "This TestRegistry has no database. For SQL, use"
            + " TestRegistry.create(builder -> builder.dataSource(pool)).");
  }

  @SuppressWarnings("ReferenceEquality")
  private static <T> T stub(Class<T> type, Methods methods) {
    return type.cast(
        Proxy.newProxyInstance(
            NoDatabase.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "equals" -> proxy == arguments[0];
                  case "hashCode" -> System.identityHashCode(proxy);
                  default -> methods.call(method.getName(), arguments);
                }));
  }
}
