package io.github.handrail.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a main class in a JVM of its own, on the test class path. */
public final class Jvm {
  /** How a JVM ended, with its standard output and error merged. */
  public record Exit(int code, String output) {}

  private Jvm() {}

  /** The command, for a caller that manages the process itself. */
  public static ProcessBuilder command(List<String> jvmOptions, Class<?> main, String... args) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(args));
    return new ProcessBuilder(command).redirectErrorStream(true);
  }

  /** Runs to the end. A JVM that is still alive after five minutes is killed and fails the test. */
  public static Exit run(List<String> jvmOptions, Class<?> main, String... args)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile("handrail-jvm", ".log");
    Process process = command(jvmOptions, main, args).redirectOutput(output.toFile()).start();
    try {
      if (!process.waitFor(5, TimeUnit.MINUTES)) {
        throw new AssertionError(main.getName() + " did not end:\n" + Files.readString(output));
      }
      return new Exit(process.exitValue(), Files.readString(output));
    } finally {
      process.destroyForcibly();
      Files.delete(output);
    }
  }
}
