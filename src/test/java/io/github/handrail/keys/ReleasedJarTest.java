package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.replayed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.CallOptions;
import io.github.handrail.HandlerOptions;
import io.github.handrail.IdempotencyOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.keys.PlaceOrder.Order;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestHandler;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** This build and the last release on one table, as during a rolling upgrade. */
class ReleasedJarTest extends Shop {
  private static final Path JAR = Path.of("target/released/handrail.jar");

  ReleasedJarTest() {
    super(Database.H2);
  }

  /** An application that works with either JAR. It makes a call of each form, with one input. */
  public static final class Application implements BiFunction<DataSource, Integer, List<String>> {
    /** Format 2 ignores an empty field, and refuses a path. */
    record Upload(String note, Path file, int id) {}

    @Override
    public List<String> apply(DataSource pool, Integer id) {
      var options = IdempotencyOptions.defaults().withCreateTable(true);
      try (Registry registry = Registry.builder().dataSource(pool).idempotency(options).build()) {
        registry.register(new PlaceOrder(HandlerOptions.mutation().withJsonDispatch(true)));
        var command =
            TestHandler.<Object, String>of(
                    "Command", (in, ctx) -> Result.ok("" + UUID.randomUUID()))
                .options(HandlerOptions.nonTransactional())
                .register(registry);
        var alice = RequestContext.builder().userId("alice").org("acme", "shop", null).build();
        var call = CallOptions.defaults();
        byte[] body = ("{\"id\":" + id + "}").getBytes(UTF_8);
        return Stream.<Result<?>>of(
                registry.dispatch(new Order(id), alice, call.withIdempotencyKey("typed")),
                registry.dispatchJson("PlaceOrder", body, alice, call.withIdempotencyKey("json")),
                registry.dispatchAll(
                    List.of(new Order(0), new Order(id)), alice, call.withIdempotencyKey("batch")),
                command.handle(new Order(id), alice, call.withIdempotencyKey("command")),
                command.handle(
                    new Upload("", Path.of("a"), id), alice, call.withIdempotencyKey("path")))
            .map(Application::describe)
            .toList();
      }
    }

    private static String describe(Result<?> result) {
      return result instanceof Result.Success<?> success
          ? (success.replayed() ? "replayed " : "fresh ") + success.status() + " " + success.value()
          : ((Result.Failure<?>) result).code() + " " + ((Result.Failure<?>) result).message();
    }
  }

  @BeforeAll
  static void findTheJar() {
    String advice = JAR + " is missing: run .ci/released";
    if (Boolean.parseBoolean(System.getenv("HANDRAIL_REQUIRE_SERVERS"))) {
      assertThat(JAR).as(advice).exists();
    }
    Assumptions.assumeTrue(Files.exists(JAR), advice);
  }

  @SuppressWarnings("unchecked")
  private List<String> onTheRelease(int id) throws Exception {
    List<URL> path = new ArrayList<>(List.of(JAR.toUri().toURL()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, 0)) {
      if (!Path.of(entry).endsWith("classes")) {
        path.add(Path.of(entry).toUri().toURL());
      }
    }
    try (var loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Object application =
          loader.loadClass(Application.class.getName()).getConstructor().newInstance();
      return ((BiFunction<DataSource, Integer, List<String>>) application).apply(db.pool(), id);
    }
  }

  private List<String> onThisBuild(int id) {
    return new Application().apply(db.pool(), id);
  }

  @Test
  void replaysWhatTheReleaseStoredAndRefusesAnotherInput() throws Exception {
    List<String> first = onTheRelease(1);
    assertThat(first).allMatch(line -> line.startsWith("fresh "));
    assertThat(db.count("handrail_idempotency where format = 1")).isEqualTo(5);
    List<String> replays = first.stream().map(line -> line.replace("fresh ", "replayed ")).toList();

    assertThat(onThisBuild(1)).isEqualTo(replays);
    assertThat(onThisBuild(2)).allMatch(line -> line.startsWith("IDEMPOTENCY_KEY_REUSED"));
    assertThat(onTheRelease(1)).isEqualTo(replays);
    assertThat(db.count("orders")).isEqualTo(4);
  }

  @Test
  void replaysTheReleasesJsonCallPastALimitThatWasLoweredSince() throws Exception {
    String first = onTheRelease(1).get(1);
    Registry registry = registry(builder -> builder.maxJsonBytes(2));
    placeOrder(registry, HandlerOptions.mutation().withJsonDispatch(true));
    RequestContext alice = user("alice").org("acme", "shop", null).build();

    var repeat =
        registry.dispatchJson("PlaceOrder", "{\"id\":1}".getBytes(UTF_8), alice, key("json"));

    assertThat(first).endsWith(replayed(repeat).toString());
  }

  @Test
  void makesTheReleaseFailACallInFormat2WithoutRunningIt() throws Exception {
    List<String> first = onThisBuild(1);
    assertThat(first.subList(0, 4)).allMatch(line -> line.startsWith("fresh "));
    assertThat(first.get(4)).contains("fingerprint");

    assertThat(onTheRelease(1).subList(0, 4))
        .allMatch(line -> line.startsWith("UNHANDLED_EXCEPTION") && line.contains("Upgrade"));
    assertThat(db.count("orders")).isEqualTo(4);
  }
}
