package io.github.handrail.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.support.Database;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
  @TempDir private Path folder;

  @Test
  void theDemoPrintsWhatTheManualShowsAndLeavesNothingBehind(@TempDir Path temp) throws Exception {
    fillWithThreeFiles();
    List<Path> before = tree(folder);

    var exit = Jvm.run(List.of("-Djava.io.tmpdir=" + temp), Main.class, folder.toString());

    assertShowsTheTour(exit, "H2");
    assertThat(tree(folder)).isEqualTo(before);
    assertThat(temp).isEmptyDirectory();
  }

  @Test
  void theDemoRunsTwiceOnPostgresBesideSomeoneElsesTable() throws IOException {
    fillWithThreeFiles();
    try (TestDatabase db = Database.POSTGRESQL.open()) {
      db.execute("create table files (n int)", "insert into files values (7)");
      String scratch = "pg_namespace where nspname like 'handrail_demo%'";
      long before = db.count(scratch);

      assertShowsTheTour(run(folder.toString(), db.url()), "PostgreSQL");
      assertShowsTheTour(run(db.url(), folder.toString()), "PostgreSQL");

      assertThat(db.longs("select n from files")).containsExactly(7L);
      assertThat(db.count(scratch)).isEqualTo(before);
    }
  }

  @Test
  void theDemoSaysWhatItSkipped() throws IOException {
    Files.write(folder.resolve("large"), new byte[StoreFile.MAX_BYTES + 1]);
    assertThat(run(folder.toString()).output()).contains("holds no readable file");

    Files.writeString(folder.resolve("small"), "a");
    Jvm.Exit exit = run(folder.toString());
    assertThat(exit.code()).isZero();
    assertThat(exit.output()).contains("1 skipped");
  }

  @Test
  void theSweepRunsAloneAndOnlyWithItsOwnDatabase() throws Exception {
    try (TestDatabase own = Database.H2.open();
        TestDatabase other = Database.H2.open()) {
      FileSchema.create(own.pool());
      FileSchema.create(other.pool());
      Path blobs = folder.resolve("blobs").resolve(FileSchema.storeId(own.pool()).toString());
      new FolderBlobStore(blobs).put(UUID.randomUUID(), new byte[1]);
      // A folder with something in it cannot be deleted.
      Path stuck = Files.createDirectories(blobs.resolve(UUID.randomUUID() + "/inside"));

      Jvm.Exit wrong = run("sweep", folder.toString(), other.url());
      assertThat(wrong.code()).isEqualTo(2);
      assertThat(wrong.output()).contains("belong to another database");

      Jvm.Exit partial = run("sweep", folder.toString(), own.url());
      assertThat(partial.code()).isOne();
      assertThat(partial.output()).contains("Blobs purged: 1", "1 could not be deleted");

      Files.delete(stuck);
      assertThat(run("sweep", folder.toString(), own.url()).code()).isZero();
      assertThat(blobs).isEmptyDirectory();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "sevre, sevre is neither a folder nor a command",
    "docs src, Unexpected argument: src",
    "--port=1, Unexpected argument: --port=1",
    "serve --port=65536, The port must be a number",
    "jdbc:sqlite:x, must start with jdbc:postgresql:",
    "jdbc:h2:mem: jdbc:h2:mem:, a second URL",
    "sweep docs, There is no store in docs",
    "serve a;b, semicolon"
  })
  void explainsBadArguments(String args, String message) {
    Jvm.Exit exit = run(args.split(" "));

    assertThat(exit.code()).isEqualTo(2);
    assertThat(exit.output()).contains(message, "Usage:");
  }

  private void fillWithThreeFiles() throws IOException {
    Files.writeString(folder.resolve("a b.txt"), "a");
    Files.writeString(folder.resolve("empty"), "");
    Files.writeString(Files.createDirectory(folder.resolve("sub")).resolve("c.txt"), "c");
  }

  private void assertShowsTheTour(Jvm.Exit exit, String database) throws IOException {
    String shown = Manual.blocks("text").get(0).replace("on H2", "on " + database);
    assertThat(withoutTimes(exit.output().replace(folder.toString(), "photos")))
        .isEqualTo(withoutTimes(shown));
    assertThat(exit.code()).isZero();
  }

  private static List<String> withoutTimes(String screen) {
    return screen.lines().map(line -> line.replaceAll(" +\\d+\\.\\d", " T").strip()).toList();
  }

  private static List<Path> tree(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.sorted().toList();
    }
  }

  private static Jvm.Exit run(String... args) {
    var output = new ByteArrayOutputStream();
    var out = new PrintStream(output, true, UTF_8);
    int code = Main.run(out, out, args);
    return new Jvm.Exit(code, output.toString(UTF_8));
  }
}
