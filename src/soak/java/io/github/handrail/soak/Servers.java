package io.github.handrail.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** The primary and its standby. {@code .ci/soak} owns them, and acts on what is printed here. */
final class Servers {
  private static final BufferedReader REPLIES =
      new BufferedReader(new InputStreamReader(System.in, UTF_8));

  private Servers() {}

  static String primaryUrl() throws IOException {
    return ask("primary_url");
  }

  static void killPrimary() throws IOException {
    ask("primary_kill");
  }

  static void startPrimary() throws IOException {
    ask("primary_start");
  }

  static void killStandby() throws IOException {
    ask("standby_kill");
  }

  /** Returns once the new primary has a synchronous standby of its own. */
  static void promoteStandby() throws IOException {
    ask("standby_promote");
  }

  private static String ask(String request) throws IOException {
    System.out.println(request);
    String reply = REPLIES.readLine();
    if (reply == null) {
      throw new IOException("No answer to " + request + ". Start the soak with .ci/soak.");
    }
    return reply;
  }
}
