package io.github.handrail.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.handrail.soak.Event.Answer;
import io.github.handrail.soak.Event.Attempt;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.Signal;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** One run of a {@link Node}, as the driver sees it. All that the node says is recorded. */
final class Life {
  private static final List<String> JVM_OPTIONS =
      List.of(
          "-Xmx64m",
          "-XX:+ExitOnOutOfMemoryError",
          "-XX:+UseSerialGC",
          "-XX:MarkSweepDeadRatio=0", // Or a full collection leaves garbage in the measured heap.
          "-XX:TieredStopAtLevel=1",
          "-XX:+DisplayVMOutputToStderr",
          "-Xlog:disable");

  final int id;
  private final Journal journal;
  private final Process process;
  private final PrintStream input;
  private final Thread listener;
  private final Signal spoke = new Signal();
  private final Map<Long, CompletableFuture<Optional<Answer>>> waiting = new ConcurrentHashMap<>();
  private volatile boolean ending;
  private volatile boolean silent;

  Life(int id, String url, Path blobs, Journal journal) throws IOException {
    this.id = id;
    this.journal = journal;
    ProcessBuilder command =
        Jvm.command(JVM_OPTIONS, Node.class, Integer.toString(id), blobs.toString())
            .redirectErrorStream(false)
            .redirectError(Redirect.INHERIT);
    command.environment().put(Node.URL_VARIABLE, url);
    process = command.start();
    input = new PrintStream(process.getOutputStream(), true, UTF_8);
    listener = Threads.spawn(this::listen);
  }

  void awaitReady() {
    spoke.await();
  }

  boolean isUp() {
    return spoke.hasFired() && !ending;
  }

  /** Completes with nothing if the node ends without an answer. */
  CompletableFuture<Optional<Answer>> call(Attempt attempt) {
    var answer = new CompletableFuture<Optional<Answer>>();
    waiting.put(attempt.id(), answer);
    journal.add(attempt);
    tell(attempt);
    if (silent) {
      answer.complete(Optional.empty());
    }
    return answer;
  }

  /** Does nothing once the node has ended. */
  void tell(Event event) {
    input.println(event.toJson());
  }

  void kill() throws InterruptedException {
    ending = true;
    // Process.destroyForcibly would also close the pipe, with the node's last words in it.
    process.toHandle().destroyForcibly();
    listener.join();
    input.close();
  }

  void stop() throws InterruptedException {
    ending = true;
    input.close();
    listener.join();
    if (process.waitFor() != 0) {
      throw new IllegalStateException("Life " + id + " did not stop in good order");
    }
  }

  private void listen() throws IOException {
    try (BufferedReader output = process.inputReader(UTF_8)) {
      for (String line; (line = output.readLine()) != null; ) {
        Event event = Event.parse(line);
        journal.add(event);
        spoke.fire();
        if (event instanceof Answer answer) {
          waiting.remove(answer.attempt()).complete(Optional.of(answer));
        }
      }
    }
    if (!ending) {
      throw new IllegalStateException("Life " + id + " ended by itself");
    }
    silent = true;
    waiting.values().forEach(answer -> answer.complete(Optional.empty()));
  }
}
