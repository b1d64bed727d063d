package io.github.handrail.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.github.handrail.CallOptions;
import io.github.handrail.FailureException;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/**
 * All that a transport has to do: authenticate, pass on the key and the body, and write the result.
 * {@code POST /Name} calls a handler, and {@code GET /metrics} is for Prometheus. The tokens are no
 * secret, so it listens on loopback only.
 */
final class FileServer implements AutoCloseable {
  /** The registry's default limit on JSON. */
  static final int MAX_BODY = 1 << 20;

  // A real host verifies a token here, and takes the user and the scopes from its claims.
  private static final Map<String, RequestContext> TOKENS =
      Map.of(
          "alice", user("alice", FileStore.READ, FileStore.WRITE),
          "alice-readonly", user("alice", FileStore.READ),
          "bob", user("bob", FileStore.READ, FileStore.WRITE));

  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");
  private static final Pattern BARE_KEY = Pattern.compile("[!-~&&[^\",]]*");
  private static final Pattern QUOTED_KEY =
      Pattern.compile("\"((?:[ -~&&[^\"\\\\]]|\\\\[\"\\\\])*+)\"");

  static {
    // A client that stalls must not keep a thread.
    System.setProperty("sun.net.httpserver.maxReqTime", "30");
    // Closing a socket with unread input resets it, and the client would never see its 413.
    System.setProperty("sun.net.httpserver.drainAmount", Integer.toString(64 * MAX_BODY));
  }

  private final Registry registry;
  private final Supplier<String> scrape;
  private final ExecutorService threads = Executors.newFixedThreadPool(16);
  private final HttpServer http;

  /** Starts listening. Port 0 picks a free one. */
  @SuppressWarnings("AddressSelection") // A literal has one address.
  FileServer(Registry registry, Supplier<String> scrape, int port) throws IOException {
    this.registry = registry;
    this.scrape = scrape;
    http = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
    http.createContext("/", this::handle);
    http.setExecutor(threads);
    http.start();
  }

  int port() {
    return http.getAddress().getPort();
  }

  @Override
  public void close() {
    http.stop(1);
    threads.shutdown();
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String method = exchange.getRequestMethod();
      String name = exchange.getRequestURI().getPath().substring(1);
      if (method.equals("POST")) {
        reply(exchange, call(name, exchange));
      } else if (method.equals("GET") && name.equals("metrics")) {
        byte[] text = scrape.get().getBytes(UTF_8);
        send(exchange, 200, "text/plain; version=0.0.4; charset=utf-8", text);
      } else {
        reply(exchange, Result.notFound("Use POST /HandlerName or GET /metrics."));
      }
    }
  }

  private Result<?> call(String name, HttpExchange exchange) throws IOException {
    try {
      RequestContext request = authenticate(header(exchange, "Authorization")).orElseThrow();
      String key = idempotencyKey(header(exchange, "Idempotency-Key")).orElseThrow();
      // One byte past the limit is enough for the registry to refuse the body.
      byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY + 1);
      var options = CallOptions.defaults().withIdempotencyKey(key);
      return registry.dispatchJson(name, body, request, options);
    } catch (FailureException e) {
      return e.failure();
    }
  }

  /** Returns null for an absent header. A repeated one is joined, and then matches no pattern. */
  private static String header(HttpExchange exchange, String name) {
    List<String> values = exchange.getRequestHeaders().get(name);
    return values == null ? null : String.join(", ", values);
  }

  private static Result<RequestContext> authenticate(String header) {
    Matcher bearer = BEARER.matcher(header == null ? "" : header);
    RequestContext request = bearer.matches() ? TOKENS.get(bearer.group(1)) : null;
    return request == null ? Result.unauthenticated() : Result.ok(request);
  }

  /** The header is specified as a quoted string, but many clients send the key bare. */
  private static Result<String> idempotencyKey(String header) {
    if (header == null || BARE_KEY.matcher(header).matches()) {
      return Result.ok(header);
    }
    Matcher quoted = QUOTED_KEY.matcher(header);
    if (quoted.matches()) {
      return Result.ok(quoted.group(1).replaceAll("\\\\(.)", "$1"));
    }
    String advice = "Send one Idempotency-Key, of printable ASCII, bare or in double quotes.";
    return Result.failure(Status.VALIDATION_FAILED, "MALFORMED_IDEMPOTENCY_KEY", advice);
  }

  private static void reply(HttpExchange exchange, Result<?> result) throws IOException {
    if (result instanceof Result.Success<?> success && success.replayed()) {
      exchange.getResponseHeaders().set("Idempotent-Replayed", "true");
    }
    if (result.status() == Status.UNAUTHENTICATED) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
    }
    // Jackson writes a success as its value, and a failure as an RFC 9457 problem.
    byte[] json = (JsonMapper.shared().writeValueAsString(result) + "\n").getBytes(UTF_8);
    String type = result.isSuccess() ? "application/json" : "application/problem+json";
    send(exchange, result.status().http(), type, json);
  }

  private static void send(HttpExchange exchange, int status, String type, byte[] body)
      throws IOException {
    exchange.getResponseHeaders().set("Content-Type", type);
    if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.sendResponseHeaders(status, -1);
    } else {
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
      exchange.getResponseBody().flush();
    }
  }

  static RequestContext user(String id, String... scopes) {
    return RequestContext.builder().userId(id).scopes(scopes).build();
  }
}
