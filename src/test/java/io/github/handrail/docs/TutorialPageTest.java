package io.github.handrail.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.support.Jvm;
import io.github.handrail.tutorial.Bank;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the program of docs/tutorial.md. */
class TutorialPageTest {
  @Test
  void theProgramPrintsWhatThePageSays() throws Exception {
    Jvm.Exit exit = Jvm.run(List.of(), Bank.class);

    assertThat(exit.code()).as(exit.output()).isZero();
    assertThat(exit.output().lines().toList()).containsSubsequence(linesOfBlocks("text"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "src/example/java/io/github/handrail/tutorial/Bank.java",
        "src/test/java/io/github/handrail/tutorial/BankTest.java"
      })
  void thePageShowsEveryLine(Path source) throws IOException {
    assertThat(linesOfBlocks("java"))
        .containsAll(Files.readAllLines(source).stream().map(String::strip).toList());
  }

  private static List<String> linesOfBlocks(String language) throws IOException {
    return Pattern.compile("(?s)```" + language + "\\R(.*?)```")
        .matcher(Files.readString(Path.of("docs/tutorial.md")))
        .results()
        .flatMap(block -> block.group(1).lines())
        .map(String::strip)
        .toList();
  }
}
