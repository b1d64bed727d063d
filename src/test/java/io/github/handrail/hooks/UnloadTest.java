package io.github.handrail.hooks;

import static io.github.handrail.hooks.Child.assertPrinted;

import io.github.handrail.BaseHandler;
import io.github.handrail.CallOptions;
import io.github.handrail.HandlerContext;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An application that a server unloads leaves nothing behind once it has closed its registry. */
class UnloadTest {
  @ParameterizedTest
  @CsvSource({
    "library in the server, unkeyed",
    "library in the application, unkeyed",
    "library in the server, keyed",
    "library in the application, keyed"
  })
  void theApplicationsClassLoaderIsCollectedAfterClose(String where, String call) throws Exception {
    assertPrinted(Jvm.run(List.of(), Server.class, where, call), 0, "OK", "hook", "collected");
  }

  static final class Server {
    public static void main(String[] args) throws Exception {
      // The database and the log are the server's, and start before any application.
      DataSource database = TestDatabase.driver("jdbc:h2:mem:server;DB_CLOSE_DELAY=-1");
      Registry.builder()
          .dataSource(database)
          .idempotency(IdempotencyOptions.defaults().withCreateTable(true))
          .build()
          .close();
      WeakReference<ClassLoader> loader = deploy(database, args[0], args[1].equals("keyed"));
      for (int i = 0; i < 100 && loader.get() != null; i++) {
        System.gc();
        Thread.sleep(50);
      }
      System.out.println(loader.get() == null ? "collected" : "still loaded");
    }

    @SuppressWarnings("unchecked")
    private static WeakReference<ClassLoader> deploy(
        DataSource database, String where, boolean keyed) throws Exception {
      String name = UnloadTest.class.getName();
      String own = where.endsWith("server") ? name : "io.github.handrail.";
      try (var loader = new ApplicationLoader(own)) {
        var application = loader.loadClass(name + "$Application").getConstructor().newInstance();
        Thread.currentThread().setContextClassLoader(loader);
        ((BiConsumer<DataSource, Boolean>) application).accept(database, keyed);
        Thread.currentThread().setContextClassLoader(loader.getParent());
        return new WeakReference<>(loader);
      }
    }
  }

  /** Loads its own copy of the classes whose names have a prefix, as a servlet container does. */
  static final class ApplicationLoader extends URLClassLoader {
    private final String prefix;

    ApplicationLoader(String prefix) throws IOException {
      super(new URL[0], ClassLoader.getSystemClassLoader());
      this.prefix = prefix;
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        addURL(Path.of(entry).toUri().toURL());
      }
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (!name.startsWith(prefix)) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }

  public static final class Application implements BiConsumer<DataSource, Boolean> {
    record Note(String text, List<Integer> tags) {}

    static final class Add extends BaseHandler<Note, Note> {
      final Semaphore answered = new Semaphore(0);

      @Override
      protected Result<Note> execute(Note note, HandlerContext ctx) throws SQLException {
        ctx.connection().createStatement().close();
        return Result.ok(note);
      }

      @Override
      protected void afterCommit(Receipt<Note, Note> receipt, HandlerContext ctx)
          throws InterruptedException {
        answered.acquire();
        System.out.println("hook");
      }
    }

    @Override
    public void accept(DataSource database, Boolean keyed) {
      var builder = Registry.builder().dataSource(database);
      try (Registry registry = builder.idempotency(IdempotencyOptions.defaults()).build()) {
        Add add = registry.register(new Add());
        var user = RequestContext.builder().userId("u1").build();
        CallOptions call =
            CallOptions.defaults()
                .withTimeout(Duration.ofMinutes(1))
                .withIdempotencyKey(keyed ? "key" : null);
        System.out.println(add.handle(new Note("a", List.of(1)), user, call).status());
        add.answered.release();
      }
    }
  }
}
