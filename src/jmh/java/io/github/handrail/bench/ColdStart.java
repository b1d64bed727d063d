package io.github.handrail.bench;

import io.github.handrail.Registry;
import io.github.handrail.support.Jvm;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.springframework.util.FileSystemUtils;

/** Times whole processes that make one call and end. */
final class ColdStart {
  // What a consumer receives, Logback, and the class writer behind the stub. Opening the peers'
  // JARs as well would add the same time to both sides and so flatter the ratio.
  private static final Pattern NEEDED =
      Pattern.compile(
          "(slf4j-api|logback-|micrometer-(core|commons|observation)|HdrHistogram|spring-core"
              + "|opentelemetry-(api|context|common)|jackson-(core|databind|annotations)).*");

  private ColdStart() {}

  /** The process that is timed. */
  public static final class FirstCall {
    private FirstCall() {}

    public static void main(String[] args) throws Exception {
      StubDatabase database = StubDatabase.create();
      try (Contender contender = Contender.create(args[0], new Rig(database, Rig.Work.NONE))) {
        contender.call(Rig.INPUT);
      }
      Verify.equal("commits", 1L, database.commits());
    }
  }

  static void measure(Run run) throws Exception {
    Path jars = Files.createTempDirectory("handrail-cold-start");
    Map<String, List<Double>> times = new HashMap<>();
    try {
      String classPath = classPath(jars);
      run.alternate(
          List.of(Contender.HANDRAIL, Contender.HAND_WRITTEN),
          0,
          31,
          (name, round) -> Run.listOf(times, name).add(time(classPath, name)));
    } finally {
      FileSystemUtils.deleteRecursively(jars);
    }
    Map<String, Figure> figures = Run.figures(times);
    Figure floor = figures.get(Contender.HAND_WRITTEN);
    run.report().within("Cold start", figures.get(Contender.HANDRAIL), floor, 1.15);
  }

  private static double time(String classPath, String contender) throws Exception {
    ProcessBuilder java = Jvm.command(List.of(), FirstCall.class, contender).inheritIO();
    java.command().set(java.command().indexOf("-cp") + 1, classPath);
    long start = System.nanoTime();
    Verify.equal("exit code", 0, java.start().waitFor());
    return System.nanoTime() - start;
  }

  private static String classPath(Path jars) throws URISyntaxException {
    List<String> entries = new ArrayList<>();
    entries.add(jar(jars, FirstCall.class, FirstCall.class.getPackageName().replace('.', '/')));
    entries.add(jar(jars, Registry.class, "."));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (NEEDED.matcher(new File(entry).getName()).matches()) {
        entries.add(entry);
      }
    }
    return String.join(File.pathSeparator, entries);
  }

  /** Packs part of the folder that a class was loaded from. */
  private static String jar(Path jars, Class<?> member, String part) throws URISyntaxException {
    Path classes = Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI());
    String jar = jars.resolve(member.getSimpleName() + ".jar").toString();
    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
    int code = tool.run(System.out, System.err, "cf", jar, "-C", classes.toString(), part);
    Verify.equal("exit code of jar", 0, code);
    return jar;
  }
}
