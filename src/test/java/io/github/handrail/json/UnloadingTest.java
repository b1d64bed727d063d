package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.fresh;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.support.Jvm;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.DriverManager;
import java.util.List;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;

/** A server that redeploys an application gets its classes back. */
class UnloadingTest {
  private static final String DATABASE = "jdbc:h2:mem:unloading;DB_CLOSE_DELAY=-1";

  @Test
  void letsGoOfItsClassLoaderAfterAKeyedCall() throws Exception {
    Jvm.Exit exit = Jvm.run(List.of("-XX:SoftRefLRUPolicyMSPerMB=0"), Server.class);

    assertThat(exit.output()).contains("collected: true");
  }

  public static final class Application implements Runnable {
    @Override
    public void run() {
      var db = new JdbcDataSource();
      db.setURL(DATABASE);
      try (Registry registry =
          Registry.builder()
              .dataSource(db)
              .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
              .build()) {
        fresh(
            registry
                .register(new Gives<Object>(7L) {})
                .handle(
                    "input",
                    RequestContext.builder().userId("u1").build(),
                    CallOptions.defaults().withIdempotencyKey("k").withLogInput(true)));
      }
    }
  }

  static final class Server {
    public static void main(String[] args) throws Exception {
      // H2 keeps an exception from its first use, and with it the classes on that stack.
      DriverManager.getConnection(DATABASE).close();
      WeakReference<ClassLoader> loader = deploy();
      // The registry's threads end on their own time.
      for (int round = 0; round < 200 && loader.get() != null; round++) {
        System.gc();
      }
      System.out.println("collected: " + (loader.get() == null));
    }

    private static WeakReference<ClassLoader> deploy() throws Exception {
      ClassLoader libraries =
          new ClassLoader() {
            @Override
            protected Class<?> loadClass(String name, boolean resolve)
                throws ClassNotFoundException {
              if (name.startsWith("io.github.handrail.")) {
                throw new ClassNotFoundException(name);
              }
              return super.loadClass(name, resolve);
            }
          };
      URL[] own = {home(Registry.class), home(Server.class)};
      try (var loader = new URLClassLoader(own, libraries)) {
        Class<?> application = loader.loadClass(Application.class.getName());
        application.asSubclass(Runnable.class).getConstructor().newInstance().run();
        return new WeakReference<>(loader);
      }
    }

    private static URL home(Class<?> type) {
      return type.getProtectionDomain().getCodeSource().getLocation();
    }
  }
}
