package io.github.handrail.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.HandlerOptions;
import io.github.handrail.HookOptions;
import io.github.handrail.Registry;
import io.github.handrail.support.Database;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

@EnabledForJreRange(min = JRE.JAVA_21)
class VirtualThreadHooksTest extends Recipe {
  private static final int HOOKS = 1000;

  @Test
  void aThousandHooksBlockAtOnceAndCloseWaitsForThem() throws Exception {
    // By reflection, because the build targets Java 17.
    var virtualThreads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    var isVirtual = Thread.class.getMethod("isVirtual");
    DataSource pool = open(Database.H2);
    var hooks = HookOptions.defaults().withConcurrency(1000);
    registry =
        Registry.builder()
            .dataSource(pool)
            .hookExecutor(virtualThreads)
            .defaults(HandlerOptions.defaults().withHooks(hooks))
            .build();
    var running = new CountDownLatch(HOOKS);
    var release = new Signal();
    var signUp =
        TestHandler.of("SignUp", Recipe::addUser)
            .afterCommit(
                (receipt, ctx) -> {
                  running.countDown();
                  release.await();
                  addUser(
                      receipt.input() + " virtual=" + isVirtual.invoke(Thread.currentThread()),
                      ctx);
                })
            .register(registry);

    for (int i = 0; i < HOOKS; i++) {
      signUp.handle("u" + i, ADA).orElseThrow();
    }
    assertThat(running.await(Signal.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    release.fire();
    registry.close();
    virtualThreads.shutdown();

    assertThat(db.count("users where name like '% virtual=true'")).isEqualTo(HOOKS);
  }
}
