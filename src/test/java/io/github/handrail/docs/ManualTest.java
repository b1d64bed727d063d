package io.github.handrail.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ManualTest {
  private static final Pattern GAP = Pattern.compile("//\\s*\\.\\.\\.");

  static Stream<Path> pages() throws IOException {
    return Stream.concat(Stream.of(Path.of("README.md")), files("docs", ".md").stream());
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachJavaBlockIsAnExcerptOfTheSource(Path page) throws IOException {
    List<String> sources = new ArrayList<>();
    for (Path source : files("src", ".java")) {
      sources.add(squeeze(Files.readString(source)));
    }

    assertThat(find("(?s)```java\\R(.*?)```", page))
        .filteredOn(block -> sources.stream().noneMatch(source -> isExcerpt(block, source)))
        .isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachRelativeLinkLeadsSomewhere(Path page) throws IOException {
    for (String link : find("]\\((?!https?:)([^) ]+)\\)", page)) {
      String[] parts = link.split("#", 2);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
      assertThat(target).exists();
      if (parts.length == 2) {
        assertThat(find("(?m)^#+ (.*)", target)).map(ManualTest::anchor).contains(parts[1]);
      }
    }
  }

  private static boolean isExcerpt(String block, String source) {
    int from = 0;
    for (String part : GAP.split(block, -1)) {
      from = source.indexOf(squeeze(part), from);
      if (from < 0) {
        return false;
      }
    }
    return true;
  }

  private static String squeeze(String code) {
    return code.replaceAll("\\s", "");
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
  }

  private static List<String> find(String regex, Path page) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(page))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  private static List<Path> files(String folder, String suffix) throws IOException {
    try (Stream<Path> all = Files.walk(Path.of(folder))) {
      return all.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }
}
