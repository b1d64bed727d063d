package notes;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.http.HttpHeaders;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Starts the packaged application in a schema of its own, and drives it over HTTP on loopback. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(OrderAnnotation.class)
class NotesIT {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final String TRACE = "abcdef01".repeat(4);
  private static final Path LOG = Path.of("target", "notes.log");

  private final String url = Database.PostgreSql.freshUrl();
  private final JdbcTemplate db = new JdbcTemplate(new DriverManagerDataSource(url));
  private final HttpClient http = HttpClient.newHttpClient();
  private Process application;
  private int port;

  @BeforeAll
  void start() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    var command =
        new ProcessBuilder(
            java, "-XX:TieredStopAtLevel=1", "-jar", "target/notes.jar", "--server.port=0");
    command.environment().put("SPRING_DATASOURCE_URL", url);
    application = command.redirectErrorStream(true).redirectOutput(LOG.toFile()).start();
    await("the start", () -> !application.isAlive() || log().contains("Started NotesApplication"));
    Matcher started = Pattern.compile("started on port (\\d+)").matcher(log());
    assertThat(started.find()).as(log()).isTrue();
    port = Integer.parseInt(started.group(1));
  }

  @AfterAll
  void cleanUp() throws InterruptedException {
    if (application != null) {
      application.destroyForcibly().waitFor();
    }
  }

  @Test
  void deniesACallerWithoutTheScope() throws Exception {
    assertProblem(post("reader", "denied", null), 403, "FORBIDDEN");

    assertThat(notes("denied")).isZero();
    assertThat(send(request("reader", "/actuator/metrics/handrail.handler.failed")).body())
        .contains("CreateNote", "FORBIDDEN");
  }

  @Test
  void commitsAndRunsTheHook() throws Exception {
    HttpResponse<String> response = post("writer", "committed", null);

    assertThat(response.statusCode()).isEqualTo(201);
    assertThat(response.body())
        .contains(db.queryForObject("select id from note where title = 'committed'", String.class));
    await("the hook", () -> announcements("committed") == 1);
  }

  @Test
  void replaysARepeatedRequest() throws Exception {
    HttpResponse<String> first = post("writer", "repeated", "key-1");
    HttpResponse<String> second = post("writer", "repeated", "key-1");

    assertThat(first.statusCode()).isEqualTo(201);
    assertThat(second.statusCode()).isEqualTo(201);
    assertThat(second.body()).isEqualTo(first.body());
    assertThat(notes("repeated")).isOne();
    assertProblem(post("writer", "different", "key-1"), 422, "IDEMPOTENCY_KEY_REUSED");
  }

  @Test
  void answersAConstraintThatFailsAtTheFlushWithAProblem() throws Exception {
    assertThat(post("writer", "taken", null).statusCode()).isEqualTo(201);

    HttpResponse<String> response = post("writer", "taken", null);

    assertProblem(response, 409, "UNIQUE_VIOLATION");
    assertThat(response.body()).doesNotContain("taken");
    assertThat(notes("taken")).isOne();
  }

  @Test
  void answersAnEntityThatIsInvalidAtTheFlushWithAProblem() throws Exception {
    assertProblem(post("writer", "x".repeat(41), null), 400, "VALIDATION_FAILED");
  }

  @Test
  void savesALaterChangeToAnEntityThatAQueryLoadedInTheView() throws Exception {
    post("writer", "tagged", null);
    String id = db.queryForObject("select id from note where title = 'tagged'", String.class);

    var response =
        send(request("writer", "/notes/" + id + "/tags/red").PUT(BodyPublishers.noBody()));

    assertThat(response.body()).isEqualTo("[\"red\"]");
    assertThat(db.queryForList("select tag from note_tag", String.class)).containsExactly("red");
  }

  @Test
  void startsWithNoWarningAboutAProxiedHandler() throws Exception {
    assertThat(log()).doesNotContain("BaseHandler.handle");
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void losesNoPendingHookAtAStopSignal() throws Exception {
    // More than can run at once, so that some have not even started.
    int pending = 30;
    try (Connection blocker = DriverManager.getConnection(url)) {
      blocker.setAutoCommit(false);
      blocker.createStatement().execute("lock table announcement in share mode");
      for (int i = 0; i < pending; i++) {
        assertThat(post("writer", "pending " + i, null).statusCode()).isEqualTo(201);
      }

      application.destroy(); // SIGTERM

      await("the port to close", () -> !isListening());
      assertThat(application.waitFor(2, SECONDS)).as("exited with hooks pending").isFalse();
      assertThat(announcements("pending %")).isZero();
    }

    assertThat(application.waitFor(PATIENCE.toSeconds(), SECONDS)).as("exited").isTrue();
    assertThat(announcements("pending %")).as(log()).isEqualTo(pending);
    // All hooks are over now, so this also shows that no replay or failure had one.
    assertThat(db.queryForList("select note_id from announcement order by 1", String.class))
        .isEqualTo(db.queryForList("select id from note order by 1", String.class));
  }

  private HttpResponse<String> post(String user, String title, String key) throws Exception {
    HttpRequest.Builder request =
        request(user, "/notes")
            .header("Content-Type", "application/json")
            .POST(BodyPublishers.ofString("{\"title\": \"" + title + "\"}"));
    return send(key == null ? request : request.header("Idempotency-Key", key));
  }

  private HttpRequest.Builder request(String user, String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .header("Authorization", "Basic " + HttpHeaders.encodeBasicAuth(user, "demo", null))
        .header("traceparent", "00-" + TRACE + "-00000000000000ab-01")
        .timeout(PATIENCE);
  }

  private HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return http.send(request.build(), BodyHandlers.ofString());
  }

  private static void assertProblem(HttpResponse<String> response, int status, String code) {
    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(response.headers().firstValue("Content-Type")).contains("application/problem+json");
    assertThat(response.body()).contains("\"code\":\"" + code + "\"", TRACE);
  }

  private int notes(String title) {
    return db.queryForObject("select count(*) from note where title = ?", Integer.class, title);
  }

  private int announcements(String titles) {
    String sql = "select count(*) from announcement join note on id = note_id where title like ?";
    return db.queryForObject(sql, Integer.class, titles);
  }

  private boolean isListening() {
    try (var socket = new Socket("127.0.0.1", port)) {
      return socket.isConnected();
    } catch (IOException refused) {
      return false;
    }
  }

  private static String log() throws IOException {
    return Files.readString(LOG);
  }

  /** Polls, because no latch reaches into another process. */
  private static void await(String what, Callable<Boolean> done) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!done.call()) {
      assertThat(System.nanoTime() - deadline).as("time left to wait for " + what).isNegative();
      Thread.sleep(50);
    }
  }
}
