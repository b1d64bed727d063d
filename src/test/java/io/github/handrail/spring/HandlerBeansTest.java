package io.github.handrail.spring;

import static io.github.handrail.spring.Application.REQUEST;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.Handler;
import io.github.handrail.HandlerContext;
import io.github.handrail.Interceptor;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.spring.Application.AddNote;
import io.github.handrail.spring.Application.Note;
import io.github.handrail.support.Signal;
import io.github.handrail.support.Sql;
import io.github.handrail.support.TestHandler;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.autoproxy.BeanNameAutoProxyCreator;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** Handler beans work from the moment another bean has them until the last hook is done. */
class HandlerBeansTest {
  private final ApplicationContextRunner app = Application.runner();
  private final List<String> events = new CopyOnWriteArrayList<>();

  private static List<String> seenNotes(ApplicationContext context) {
    assertThat(context.getBean(Registry.class).awaitHooks(Signal.PATIENCE)).isTrue();
    return context
        .getBean(JdbcTemplate.class)
        .queryForList("select text from notes where seen order by text", String.class);
  }

  static class AddTwice extends BaseHandler<String, Void> {
    private final Handler<Note, Void> addNote;

    AddTwice(Handler<Note, Void> addNote) {
      this.addNote = addNote;
    }

    @Override
    protected Result<Void> execute(String text, HandlerContext ctx) {
      addNote.handle(new Note(text + 1), ctx.request()).orElseThrow();
      return addNote.handle(new Note(text + 2), ctx.request());
    }
  }

  record CallsAtStartUp(Handler<String, Void> handler) implements InitializingBean {
    @Override
    public void afterPropertiesSet() {
      handler.handle("early", REQUEST).orElseThrow();
    }
  }

  @Test
  void registersHandlersThatInjectEachOtherBeforeAnyBeanCallsThem() {
    app.withBean(CallsAtStartUp.class)
        .withBean(AddTwice.class)
        .withBean(AddNote.class)
        .run(context -> assertThat(seenNotes(context)).containsExactly("early1", "early2"));
  }

  static class WithoutJdbcTemplate {
    @Bean
    Handler<String, Void> insert() {
      return TestHandler.<String, Void>of(
              "insert",
              (text, ctx) -> {
                Sql.update(ctx.connection(), "insert into notes values (?, true)", text);
                return Result.ok();
              })
          .build();
    }
  }

  @Test
  void migratesTheDatabaseBeforeTheFirstCall() {
    app.withBean(CallsAtStartUp.class)
        .withBean(WithoutJdbcTemplate.class)
        .run(context -> assertThat(seenNotes(context)).containsExactly("early"));
  }

  private ApplicationContextRunner withProxies(boolean ofClasses) {
    var proxies = new BeanNameAutoProxyCreator();
    proxies.setBeanNames("proxied");
    proxies.setInterceptorNames("advice");
    proxies.setProxyTargetClass(ofClasses);
    MethodInterceptor advice =
        call -> {
          events.add(call.getMethod().getName());
          return call.proceed();
        };
    return app.withBean(BeanNameAutoProxyCreator.class, () -> proxies)
        .withBean("advice", MethodInterceptor.class, () -> advice);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void runsAProxiedHandlerWithItsAdvice(boolean classProxy) {
    withProxies(classProxy)
        .withBean(CallsAtStartUp.class)
        .withBean(AddTwice.class)
        .withBean("proxied", AddNote.class)
        .run(
            context -> {
              assertThat(AopUtils.isCglibProxy(context.getBean("proxied"))).isEqualTo(classProxy);
              assertThat(seenNotes(context)).containsExactly("early1", "early2");
              assertThat(events).contains(classProxy ? "execute" : "handle");
            });
  }

  static class InACircle extends AddNote {
    @Autowired InACircle self;

    InACircle(JdbcTemplate jdbc) {
      super(jdbc);
    }
  }

  @Test
  void registersTheProxyOfAHandlerInACircleOfBeans() {
    withProxies(true)
        .withAllowCircularReferences(true)
        .withBean("proxied", InACircle.class)
        .run(
            context -> {
              context.getBean(InACircle.class).handle(new Note("a"), REQUEST).orElseThrow();
              assertThat(seenNotes(context)).containsExactly("a");
            });
  }

  static class Scoped {
    @Bean
    @Scope(scopeName = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    AddNote addNote(JdbcTemplate jdbc) {
      return new AddNote(jdbc);
    }
  }

  @Test
  void registersAScopedHandlerOnce() {
    app.withBean(Scoped.class)
        .run(
            context -> {
              context.getBean(AddNote.class).handle(new Note("a"), REQUEST).orElseThrow();
              assertThat(seenNotes(context)).containsExactly("a");
            });
  }

  @Lazy
  static class LazyAddNote extends AddNote {
    LazyAddNote(JdbcTemplate jdbc) {
      super(jdbc);
    }
  }

  @Test
  void dispatchesToALazyHandler() {
    app.withUserConfiguration(LazyAddNote.class)
        .run(
            context -> {
              context.getBean(Registry.class).dispatch(new Note("a"), REQUEST).orElseThrow();
              assertThat(seenNotes(context)).containsExactly("a");
            });
  }

  static class Auditing {
    @Bean
    Interceptor audit(@Lazy Handler<Note, Void> addNote) {
      return invocation -> {
        if (invocation.input() instanceof String text) {
          addNote.handle(new Note(text), REQUEST).orElseThrow();
        }
        return invocation.proceed();
      };
    }
  }

  @Test
  void letsAnInterceptorCallAHandlerThatItInjectsLazily() {
    app.withUserConfiguration(Auditing.class, CallsAtStartUp.class, AddTwice.class, AddNote.class)
        .run(
            context -> assertThat(seenNotes(context)).containsExactly("early", "early1", "early2"));
  }

  @Test
  void failsToStartWithTwoHandlersOfOneName() {
    app.withBean("one", AddNote.class)
        .withBean("two", AddNote.class)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining("Override name()"));
  }

  @EnableTransactionManagement(proxyTargetClass = true)
  static class Annotations {}

  static class Service {
    @Transactional
    Result<Void> add(AddNote handler) {
      return handler.handle(new Note("a"), REQUEST);
    }
  }

  @Test
  void joinsAMutationToATransactionalMethod() {
    app.withUserConfiguration(Annotations.class, Service.class, AddNote.class)
        .run(
            context -> {
              Result<Void> result =
                  context.getBean(Service.class).add(context.getBean(AddNote.class));

              assertThat(((Result.Success<Void>) result).provisional()).isTrue();
              assertThat(seenNotes(context)).containsExactly("a");
            });
  }

  /** Stops in a given phase, as a web server or a client does. */
  record Stops(int phase, Runnable action) implements SmartLifecycle {
    @Override
    public int getPhase() {
      return phase;
    }

    @Override
    public boolean isRunning() {
      return true;
    }

    @Override
    public void start() {}

    @Override
    public void stop() {
      action.run();
    }
  }

  @Test
  void closesAfterWhatMakesCallsAndBeforeWhatHooksUse() {
    var handler =
        TestHandler.<String, Void>of("last", (text, ctx) -> Result.ok())
            .afterCommit(
                (receipt, ctx) -> {
                  // Time enough for a shutdown that does not wait to overtake it.
                  Thread.sleep(300);
                  Sql.update(ctx.connection(), "insert into notes values ('last', true)");
                  events.add("hook");
                })
            .build();
    Runnable lastRequest = () -> events.add(handler.handle("", REQUEST).status().name());

    app.withBean(BaseHandler.class, () -> handler)
        .withBean("executor", Stops.class, () -> new Stops(Integer.MAX_VALUE / 2, lastRequest))
        .withBean("client", Stops.class, () -> new Stops(0, () -> events.add("client stopped")))
        .run(context -> assertThat(context).hasNotFailed());

    assertThat(events).containsExactly("OK", "hook", "client stopped");
  }

  @Test
  void worksAgainAfterAPauseOrAStop() {
    app.withBean(AddNote.class)
        .run(
            context -> {
              context.pause();
              context.restart();
              context.stop();
              context.start();

              context.getBean(AddNote.class).handle(new Note("a"), REQUEST).orElseThrow();
              assertThat(seenNotes(context)).containsExactly("a");
            });
  }
}
