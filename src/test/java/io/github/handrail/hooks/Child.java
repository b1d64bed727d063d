package io.github.handrail.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.HookOptions;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.TestDatabase;

/** What the programs that run in a JVM of their own have in common. */
final class Child {
  static final RequestContext USER = RequestContext.builder().userId("u1").build();

  private Child() {}

  /** A builder for handlers that run no SQL. */
  static Registry.Builder builder() {
    return Registry.builder().dataSource(TestDatabase.driver("jdbc:h2:mem:"));
  }

  static HandlerOptions oneAtATime() {
    return HandlerOptions.mutation().withHooks(HookOptions.defaults().withConcurrency(1));
  }

  static void assertPrinted(Jvm.Exit exit, int code, String... lines) {
    assertThat(exit.output().lines()).containsExactly(lines);
    assertThat(exit.code()).isEqualTo(code);
  }
}
