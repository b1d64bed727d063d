package io.github.handrail.spring;

import static io.github.handrail.spring.Application.REQUEST;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Signal;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;

/** Spring Security's rules on a handler guard its calls, and nothing else. */
class SecuredHandlersTest {
  static final List<String> HOOKS = new CopyOnWriteArrayList<>();

  @EnableMethodSecurity
  static class Rules {}

  @PreAuthorize("hasRole('EDITOR')")
  static class Publish extends BaseHandler<String, Void> {
    @Override
    protected String name() {
      return "publish";
    }

    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation();
    }

    @Override
    protected Result<Void> execute(String text, HandlerContext ctx) {
      return Result.ok();
    }

    @Override
    protected void afterCommit(Receipt<String, Void> receipt, HandlerContext ctx) {
      HOOKS.add(receipt.input());
    }

    @Override
    protected Result.Failure<Void> mapFailure(Result.Failure<Void> failure) {
      return failure.withCode("EDITORS_ONLY", "Ask an editor.");
    }
  }

  static class PublishQuietly extends Publish {
    @Override
    @PreAuthorize("denyAll")
    protected void afterCommit(Receipt<String, Void> receipt, HandlerContext ctx) {
      super.afterCommit(receipt, ctx);
    }
  }

  private final ApplicationContextRunner app =
      Application.runner()
          .withConfiguration(AutoConfigurations.of(AopAutoConfiguration.class))
          .withUserConfiguration(Rules.class);

  @AfterEach
  void reset() {
    SecurityContextHolder.clearContext();
    HOOKS.clear();
  }

  private static Result<Void> publishAs(ApplicationContext context, Authentication user) {
    SecurityContextHolder.getContext().setAuthentication(user);
    Result<Void> result = context.getBean(Publish.class).handle(user.getName(), REQUEST);
    assertThat(context.getBean(Registry.class).awaitHooks(Signal.PATIENCE)).isTrue();
    return result;
  }

  private static Authentication user(String role) {
    return new TestingAuthenticationToken(role, "", "ROLE_" + role);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deniesTheCallButNeverTheHook(boolean propagate) {
    var guest = new AnonymousAuthenticationToken("k", "guest", user("GUEST").getAuthorities());

    app.withPropertyValues("handrail.propagate-context=" + propagate)
        .withBean(Publish.class)
        .run(
            context -> {
              assertThat(publishAs(context, user("EDITOR")).status()).isEqualTo(Status.OK);
              assertThat(publishAs(context, user("READER")))
                  .asString()
                  .contains("FORBIDDEN/EDITORS_ONLY");
              assertThat(publishAs(context, guest).status()).isEqualTo(Status.UNAUTHENTICATED);
              assertThat(HOOKS).containsExactly("EDITOR");
            });
  }

  @Test
  void keepsARuleOnTheHookItself() {
    app.withBean(PublishQuietly.class)
        .run(
            context -> {
              assertThat(publishAs(context, user("EDITOR")).status()).isEqualTo(Status.OK);
              assertThat(HOOKS).isEmpty();
            });
  }

  @Test
  void failsToStartWhereAnInterfaceProxyWouldSkipTheRule() {
    app.withPropertyValues("spring.aop.proxy-target-class=false")
        .withBean(Publish.class)
        .run(
            context ->
                assertThat(context).getFailure().rootCause().hasMessageContaining("would skip"));
  }

  /** Spring checks each class once, so these two are proxied nowhere else. */
  static class Republish extends Publish {}

  static class Archive {
    @PreAuthorize("denyAll")
    public final void seal() {}
  }

  @Test
  void warnsOfOtherBeansFinalMethodsButNotOfAHandlers() {
    var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("org.springframework.aop");
    var log = new ListAppender<ILoggingEvent>();
    log.start();
    logger.addAppender(log);
    logger.setLevel(Level.INFO);
    try {
      app.withBean(Republish.class)
          .withBean(Archive.class)
          .run(
              context ->
                  assertThat(AopUtils.isCglibProxy(context.getBean(Republish.class))).isTrue());
    } finally {
      logger.setLevel(null);
      logger.detachAppender(log);
    }

    assertThat(log.list).singleElement().asString().contains("seal()");
  }
}
