package io.github.handrail.spring;

import static io.github.handrail.spring.Application.REQUEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.HookOptions;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.core.task.TaskDecorator;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;

/** What a hook takes from its caller's thread under Boot. */
class HookContextTest {
  private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
  private static final ThreadLocal<String> REGION = new ThreadLocal<>();
  private static final String NOTHING = "null null null null";

  private final ApplicationContextRunner app =
      Application.runner()
          .withBean("tenants", TaskDecorator.class, () -> carrying(TENANT))
          .withBean("regions", TaskDecorator.class, () -> carrying(REGION));

  private static TaskDecorator carrying(ThreadLocal<String> local) {
    return task -> {
      String value = local.get();
      return () -> {
        local.set(value);
        try {
          task.run();
        } finally {
          local.remove();
        }
      };
    };
  }

  @AfterEach
  void leave() {
    SecurityContextHolder.clearContext();
    LocaleContextHolder.resetLocaleContext();
    TENANT.remove();
    REGION.remove();
  }

  private static void become(String user, Locale locale) {
    SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(user, ""));
    LocaleContextHolder.setLocale(locale);
    TENANT.set(user + "-tenant");
    REGION.set(user + "-region");
  }

  private static String describeThread() {
    Authentication user = SecurityContextHolder.getContext().getAuthentication();
    var locale = LocaleContextHolder.getLocaleContext();
    return (user == null ? null : user.getName())
        + " "
        + (locale == null ? null : locale.getLocale())
        + " "
        + TENANT.get()
        + " "
        + REGION.get();
  }

  /** Two users and then nobody call. Their hooks run afterwards, in turn, on one thread. */
  private List<String> seenByHooks(ApplicationContextRunner runner) {
    List<String> seen = new CopyOnWriteArrayList<>();
    runner.run(
        context -> {
          Registry registry = context.getBean(Registry.class);
          var called = new Signal();
          var oneAtATime = HookOptions.defaults().withConcurrency(1);
          var handler =
              TestHandler.of("Look", (none, ctx) -> Result.ok())
                  .options(HandlerOptions.mutation().withHooks(oneAtATime))
                  .afterCommit(
                      (receipt, ctx) -> {
                        called.await();
                        seen.add(describeThread());
                      })
                  .register(registry);
          become("ada", Locale.FRENCH);
          handler.handle(null, REQUEST).orElseThrow();
          become("bob", Locale.GERMAN);
          handler.handle(null, REQUEST).orElseThrow();
          leave();
          handler.handle(null, REQUEST).orElseThrow();
          called.fire();
          assertThat(registry.awaitHooks(Signal.PATIENCE)).isTrue();
        });
    return seen;
  }

  @Test
  void eachHookHasItsCallersUserLocaleAndDecoratedContext() {
    assertThat(seenByHooks(app))
        .containsExactly("ada fr ada-tenant ada-region", "bob de bob-tenant bob-region", NOTHING);
  }

  @Test
  void springSecurityIsOptional() {
    var without = app.withClassLoader(new FilteredClassLoader("org.springframework.security"));

    assertThat(seenByHooks(without)).first().isEqualTo("null fr ada-tenant ada-region");
  }

  @Test
  void aPropertySwitchesItOff() {
    assertThat(seenByHooks(app.withPropertyValues("handrail.propagate-context=false")))
        .containsExactly(NOTHING, NOTHING, NOTHING);
  }
}
