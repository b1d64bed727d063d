package io.github.handrail.example;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The example's page in the manual. */
final class Manual {
  private Manual() {}

  /** The fenced blocks in one language. */
  static List<String> blocks(String language) throws IOException {
    return Pattern.compile("```" + language + "\\R(.*?)```", Pattern.DOTALL)
        .matcher(Files.readString(Path.of("docs/example.md")))
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
