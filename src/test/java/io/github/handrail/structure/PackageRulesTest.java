package io.github.handrail.structure;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.github.handrail.Registry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the library to the package rules in docs/architecture.md. */
class PackageRulesTest {
  private static final String ROOT = "io.github.handrail";
  private static final String INTERNAL = ROOT + ".internal.";
  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .importUrl(Registry.class.getProtectionDomain().getCodeSource().getLocation());
  private static final Pattern COMMENT = Pattern.compile("(?s)/\\*\\*.*?\\*/|//[^\n]*");

  @Test
  void packagesDependOnlyOnTheLayersBeneathThem() {
    layeredArchitecture()
        .consideringOnlyDependenciesInAnyPackage(ROOT + "..")
        .ensureAllClassesAreContainedInArchitectureIgnoring(ROOT + ".schema..")
        .layer("adapters")
        .definedBy(ROOT + ".spring..", ROOT + ".jta", ROOT + ".testing")
        .layer("root")
        .definedBy(ROOT)
        .layer("features")
        .definedBy(internal("tx", "keys", "telemetry", "hooks", "json"))
        .layer("basics")
        .definedBy(internal("jdbc", "value"))
        .layer("dialects")
        .definedBy(internal("dialect"))
        .whereLayer("adapters")
        .mayOnlyAccessLayers("root")
        .whereLayer("root")
        .mayOnlyAccessLayers("features", "basics", "dialects")
        .whereLayer("features")
        .mayOnlyAccessLayers("basics", "dialects")
        .whereLayer("basics")
        .mayOnlyAccessLayers("dialects")
        .whereLayer("dialects")
        .mayNotAccessAnyLayer()
        .check(LIBRARY);
  }

  @Test
  void internalPackagesFormNoCycle() {
    slices().matching(INTERNAL + "(*)").should().beFreeOfCycles().check(LIBRARY);
  }

  @Test
  void onlyTheSpringPackageLinksSpring() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".spring..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.springframework..")
        .check(LIBRARY);
  }

  @Test
  void onlyTheAdaptersLinkJta() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ROOT + ".jta", ROOT + ".spring..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jakarta.transaction..")
        .check(LIBRARY);
  }

  @Test
  void onlyTheDialectsNameADatabase() throws IOException {
    assertThat(codeMatching("main", "(?i)postgres|maria|mysql|sqlite|\\bh2\\b|oracle|\\bhsql"))
        .isNotEmpty()
        .allMatch(
            file -> file.getParent().endsWith("dialect") || file.endsWith("module-info.java"));
  }

  @Test
  void theRootNamesNoFrameworkClass() throws IOException {
    assertThat(codeMatching("main", "springframework|hibernate|jakarta|CGLIB|ByteBuddy"))
        .isNotEmpty()
        .noneMatch(file -> file.getParent().endsWith("handrail"));
  }

  @Test
  void testsUseOnlyThePublicApi() throws IOException {
    assertThat(codeMatching("test", "import (static )?" + Pattern.quote(INTERNAL))).isEmpty();
  }

  private static String[] internal(String... names) {
    return Stream.of(names).map(name -> INTERNAL + name).toArray(String[]::new);
  }

  /** The Java files in which the pattern occurs outside comments. */
  private static List<Path> codeMatching(String sourceSet, String regex) throws IOException {
    Pattern pattern = Pattern.compile(regex);
    try (Stream<Path> files = Files.walk(Path.of("src", sourceSet, "java"))) {
      return files
          .filter(file -> file.toString().endsWith(".java"))
          .filter(
              file ->
                  pattern.matcher(COMMENT.matcher(contentOf(file.toFile())).replaceAll("")).find())
          .toList();
    }
  }
}
