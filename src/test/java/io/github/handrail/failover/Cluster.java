package io.github.handrail.failover;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.handrail.support.Sql;
import io.github.handrail.support.TestDatabase;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Two replicating servers that {@code .ci/cluster} runs for the length of a test class. */
final class Cluster implements BeforeAllCallback, AfterAllCallback {
  /** One of the servers. Each statement gets a new connection, so a restart does no harm. */
  record Node(String url) {
    Connection connect() throws SQLException {
      return TestDatabase.driver(url).getConnection();
    }

    void execute(String sql) throws SQLException {
      try (Connection connection = connect()) {
        Sql.update(connection, sql);
      }
    }

    List<Long> longs(String sql) throws SQLException {
      try (Connection connection = connect()) {
        return Sql.longs(connection, sql);
      }
    }

    List<Integer> orders() throws SQLException {
      return longs("select id from orders order by id").stream().map(Long::intValue).toList();
    }
  }

  private final String kind;
  private Path errors;
  private Process script;
  private Writer commands;
  private BufferedReader answers;
  private String[] urls;

  /** {@code kind} is the script's argument. */
  Cluster(String kind) {
    this.kind = kind;
  }

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    if (!isSet("HANDRAIL_CLUSTERS") && !isSet("HANDRAIL_REQUIRE_SERVERS")) {
      String line =
          "Skipped %s, which installs and starts servers: set HANDRAIL_CLUSTERS=true, or run .ci/run"
              .formatted(context.getDisplayName());
      System.out.println(line);
      Assumptions.abort(line);
    }
    errors = Files.createTempFile("handrail-cluster", ".log");
    script = new ProcessBuilder(".ci/cluster", kind).redirectError(errors.toFile()).start();
    commands = script.outputWriter(UTF_8);
    answers = script.inputReader(UTF_8);
    urls = answer().split(" ", -1);
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException, InterruptedException {
    if (script != null) {
      commands.close();
      script.waitFor();
      Files.delete(errors);
    }
  }

  /** The primary, or Galera's first node. */
  Node first() {
    return new Node(urls[0]);
  }

  /** The standby, or Galera's second node. */
  Node second() {
    return new Node(urls[1]);
  }

  /** Runs one of the script's commands to its end. */
  void run(String command) throws IOException {
    commands.write(command + "\n");
    commands.flush();
    answer();
  }

  private String answer() throws IOException {
    String line = answers.readLine();
    if (line == null) {
      throw new IOException("The " + kind + " cluster failed:\n" + Files.readString(errors));
    }
    return line;
  }

  private static boolean isSet(String variable) {
    return Boolean.parseBoolean(System.getenv(variable));
  }
}
