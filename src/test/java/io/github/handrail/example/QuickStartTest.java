package io.github.handrail.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.support.Jvm;
import java.util.List;
import org.junit.jupiter.api.Test;

class QuickStartTest {
  @Test
  void deniesCommitsAndConflictsAndWelcomesOnce() throws Exception {
    Jvm.Exit exit = Jvm.run(List.of(), QuickStart.class);

    assertThat(exit.code()).isZero();
    assertThat(exit.output().lines())
        .containsExactlyInAnyOrder("FORBIDDEN", "OK", "CONFLICT", "Welcome, ada")
        .containsSubsequence("FORBIDDEN", "OK", "CONFLICT");
  }
}
