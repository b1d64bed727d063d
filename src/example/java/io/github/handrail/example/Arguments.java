package io.github.handrail.example;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The command line of {@link Main}. */
record Arguments(String command, Path folder, Optional<String> url, int port) {
  static final String USAGE =
      """
      Usage: mvn -q test-compile exec:java -Dexec.args="..."
        [demo] [FOLDER] [JDBC_URL]              a tour with the files of FOLDER (default: docs)
        serve  [FOLDER] [JDBC_URL] [--port=N]   serve the store in FOLDER (default: target/files)
        sweep  [FOLDER] [JDBC_URL]              sweep the store in FOLDER once, and exit
      Without a URL, the rows are kept in embedded H2.
      """;

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  static Arguments parse(String... args) {
    List<String> rest = new ArrayList<>(List.of(args));
    String command = take(rest, List.of("demo", "serve", "sweep")::contains).orElse("demo");
    Optional<String> url = take(rest, arg -> arg.startsWith("jdbc:"));
    if (url.isPresent() && !url.get().matches("jdbc:(postgresql|h2):.*")) {
      throw new IllegalArgumentException("The URL must start with jdbc:postgresql: or jdbc:h2:");
    }
    int port =
        take(rest, arg -> command.equals("serve") && arg.startsWith("--port="))
            .map(arg -> port(arg.substring("--port=".length())))
            .orElse(8080);
    String folder =
        take(rest, arg -> !arg.startsWith("-") && !arg.startsWith("jdbc:"))
            .orElse(command.equals("demo") ? "docs" : "target/files");
    if (!rest.isEmpty()) {
      // A URL may hold a password.
      String extra = rest.get(0).startsWith("jdbc:") ? "a second URL" : rest.get(0);
      throw new IllegalArgumentException("Unexpected argument: " + extra);
    }
    return new Arguments(command, Path.of(folder), url, port);
  }

  private static int port(String text) {
    if (!text.matches("[0-9]{1,5}") || Integer.parseInt(text) > 65_535) {
      throw new IllegalArgumentException("The port must be a number from 0 to 65535");
    }
    return Integer.parseInt(text);
  }

  private static Optional<String> take(List<String> args, Predicate<String> wanted) {
    Optional<String> found = args.stream().filter(wanted).findFirst();
    found.ifPresent(args::remove);
    return found;
  }
}
