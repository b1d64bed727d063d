package io.github.handrail.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.support.Jvm;
import io.github.handrail.support.Signal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Drives {@code Main serve} in a JVM of its own. Only the manual's lines act as Alice or delete.
 */
class FileServerTest {
  private static final Pattern ID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  private static final Pattern WORD = Pattern.compile("'([^']*)'|\\S+");
  private static final String FILE = "{\"name\":\"a\",\"content\":\"\"}";
  private static final HttpClient client = HttpClient.newHttpClient();

  @TempDir private static Path folder;
  private static Process server;
  private static URI base;

  @BeforeAll
  @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  static void serve() throws IOException {
    server = Jvm.command(List.of(), Main.class, "serve", folder.toString(), "--port=0").start();
    String line = server.inputReader(UTF_8).readLine();
    assertThat(line).startsWith("Serving on http://127.0.0.1:");
    base = URI.create(line.replaceAll("Serving on (\\S+).*", "$1"));
  }

  @AfterAll
  static void stopsWhenAsked() throws InterruptedException {
    try {
      server.destroy();
      assertThat(server.waitFor(Signal.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    } finally {
      server.destroyForcibly();
    }
  }

  @Test
  void answersTheCurlLinesOfTheManualAsShown() throws Exception {
    String session = String.join("", Manual.blocks("console")).replaceAll("\\\\\\R", "");
    List<String> exchanges = List.of(session.split("(?m)^\\$ curl "));
    assertThat(exchanges).hasSizeGreaterThan(5);
    Map<String, String> realIds = new HashMap<>();

    for (String exchange : exchanges.subList(1, exchanges.size())) {
      String command = exchange.lines().findFirst().orElseThrow();
      String shown = exchange.substring(command.length()).strip();
      String answer = curl(ID.matcher(command).replaceAll(id -> realIds.get(id.group())));

      Iterator<MatchResult> answered = ID.matcher(answer).results().iterator();
      String expected =
          ID.matcher(shown)
              .replaceAll(id -> realIds.computeIfAbsent(id.group(), x -> answered.next().group()));
      assertThat(withoutTraceId(answer)).as(command).isEqualTo(withoutTraceId(expected));
    }
  }

  @Test
  void takesAQuotedKeyAndABareOneForTheSame() throws Exception {
    var first = storeWithKeys("\"a\\\\b\"");
    var second = storeWithKeys("a\\b");

    assertThat(first.headers().firstValue("Idempotent-Replayed")).isEmpty();
    assertThat(second.headers().firstValue("Idempotent-Replayed")).hasValue("true");
    assertThat(second.headers().firstValue("Content-Type")).hasValue("application/json");
    assertThat(second.statusCode()).isEqualTo(201);
    assertThat(second.body()).isEqualTo(first.body());
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"open", "\"a\"b\"", "\"a\\b\"", "two words", "\"\"", "one|two"})
  void refusesAMalformedKey(String keys) throws Exception {
    assertProblem(storeWithKeys(keys.split("\\|")), 400);
  }

  @Test
  void asksForATokenThatItKnows() throws Exception {
    var anonymous = send(request("/ListFiles").POST(BodyPublishers.ofString("{}")));

    assertProblem(anonymous, 401);
    assertThat(anonymous.headers().firstValue("WWW-Authenticate")).hasValue("Bearer");
    assertProblem(send(post("/ListFiles", "{}").setHeader("Authorization", "Bearer eve")), 401);
  }

  @Test
  void hidesTheHandlersOfTheSweep() throws Exception {
    assertProblem(send(post("/PurgeBatch", "{}")), 404);
    assertProblem(send(request("/StoreFile")), 404);
  }

  @Test
  void acceptsABodyAtTheLimit() throws Exception {
    String body = "{}" + " ".repeat(FileServer.MAX_BODY - 2);

    assertThat(send(post("/ListFiles", body)).statusCode()).isEqualTo(200);
  }

  @ParameterizedTest(name = "{0} MiB of 30 sent")
  @ValueSource(ints = {2, 30})
  void refusesALargerBodyWhetherOrNotTheClientFinishesSending(int sent) throws IOException {
    String head =
        "POST /ListFiles HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer bob\r\n"
            + "Content-Length: "
            + (30 << 20)
            + "\r\n\r\n";
    try (var socket = new Socket(InetAddress.getAllByName(base.getHost())[0], base.getPort())) {
      socket.setSoTimeout((int) Signal.PATIENCE.toMillis());
      socket.getOutputStream().write((head + " ".repeat(sent << 20)).getBytes(UTF_8));

      assertThat(socket.getInputStream().readNBytes(12)).asString(UTF_8).isEqualTo("HTTP/1.1 413");
    }
  }

  /** Does what curl and grep would, for the few options that the manual uses. */
  private static String curl(String command) throws Exception {
    List<String> words = new ArrayList<>();
    WORD.matcher(command).results().forEach(w -> words.add(w.group(w.group(1) == null ? 0 : 1)));
    var request = HttpRequest.newBuilder().timeout(Signal.PATIENCE);
    Pattern wanted = Pattern.compile("");
    for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
      String word = rest.next();
      switch (word) {
        case "-s", "|" -> {}
        case "grep" -> wanted = Pattern.compile(rest.next());
        case "-d" -> request.POST(BodyPublishers.ofString(rest.next()));
        case "-H" -> request.headers(rest.next().split(": ", 2));
        default -> {
          assertThat(word).startsWith("127.0.0.1:8080/");
          request.uri(base.resolve(word.substring(word.indexOf('/'))));
        }
      }
    }
    return String.join("\n", send(request).body().lines().filter(wanted.asPredicate()).toList());
  }

  private static String withoutTraceId(String answer) {
    return answer.replaceAll("\"traceId\":\"[^\"]+\"", "traceId");
  }

  private static void assertProblem(HttpResponse<String> response, int status) {
    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(response.headers().firstValue("Content-Type")).hasValue("application/problem+json");
    assertThat(response.body()).contains("\"status\":" + status);
  }

  private static HttpResponse<String> storeWithKeys(String... keys) throws Exception {
    var request = post("/StoreFile", FILE);
    for (String key : keys) {
      request.header("Idempotency-Key", key);
    }
    return send(request);
  }

  private static HttpRequest.Builder post(String path, String body) {
    return request(path).header("Authorization", "Bearer bob").POST(BodyPublishers.ofString(body));
  }

  private static HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(base.resolve(path)).timeout(Signal.PATIENCE);
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return client.send(request.build(), BodyHandlers.ofString());
  }
}
