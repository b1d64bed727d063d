package io.github.handrail.hooks;

import static io.github.handrail.hooks.Child.USER;
import static io.github.handrail.hooks.Child.assertPrinted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.support.Jvm;
import io.github.handrail.support.Signal;
import io.github.handrail.support.TestHandler;
import io.github.handrail.testing.TestRegistry;
import java.io.BufferedReader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A JVM that ends while hooks are pending, with nobody closing the registry. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ExitTest {
  @Test
  void pendingHooksFinishAfterMainReturnsAndBeforeTheShutdownBegins() throws Exception {
    assertPrinted(Jvm.run(List.of(), Pending.class, "return"), 0, "1", "2", "3", "shutdown");
  }

  @ParameterizedTest
  @ValueSource(strings = {"exit", "exit in a hook"})
  void pendingHooksFinishAfterSystemExit(String how) throws Exception {
    assertPrinted(Jvm.run(List.of(), Pending.class, how), 7, "shutdown", "1", "2", "3");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void pendingHooksFinishAfterSigterm() throws Exception {
    Process process = Jvm.command(List.of(), Pending.class, "wait").start();
    try (BufferedReader output = process.inputReader(UTF_8)) {
      assertThat(output.readLine()).isEqualTo("ready");
      process.toHandle().destroy();

      assertThat(output.lines()).containsExactly("shutdown", "1", "2", "3");
      assertThat(process.waitFor()).isEqualTo(143);
    } finally {
      process.destroyForcibly();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"return", "exit"})
  void aStuckHookDelaysTheExitByOneGracePeriod(String how) throws Exception {
    Jvm.Exit exit = Jvm.run(List.of("-Dlog=WARN"), Stuck.class, how);

    assertThat(exit.code()).isZero();
    assertThat(exit.output()).contains("1 hooks unfinished");
    if (how.equals("return")) {
      // The application's own close did not wait, and so report, a second time.
      assertThat(exit.output()).containsOnlyOnce("unfinished");
    }
  }

  @Test
  void anUnclosedTestRegistryLetsTheJvmExit() throws Exception {
    assertPrinted(Jvm.run(List.of(), Unclosed.class), 0);
  }

  static final class Pending {
    public static void main(String[] args) throws InterruptedException {
      Thread main = Thread.currentThread();
      var queued = new Signal();
      var shuttingDown = new Signal();
      Runnable announce =
          () -> {
            System.out.println("shutdown");
            shuttingDown.fire();
          };
      Runtime.getRuntime().addShutdownHook(new Thread(announce));
      var handler =
          TestHandler.<Integer, Void>of("Slow", (number, ctx) -> Result.ok())
              .options(Child.oneAtATime())
              .afterCommit(
                  (receipt, ctx) -> {
                    queued.await();
                    if (receipt.input() == 0) {
                      System.exit(7);
                    } else if (args[0].equals("return")) {
                      main.join();
                    } else {
                      shuttingDown.await();
                    }
                    Thread.sleep(200); // Work that outlasts the time a JVM needs to exit.
                    System.out.println(receipt.input());
                  })
              .register(Child.builder().shutdownGrace(Duration.ofHours(1)).build());
      for (int i = args[0].equals("exit in a hook") ? 0 : 1; i <= 3; i++) {
        handler.handle(i, USER).orElseThrow();
      }
      queued.fire();
      if (args[0].equals("exit")) {
        System.exit(7);
      } else if (args[0].equals("wait")) {
        System.out.println("ready");
        shuttingDown.await();
      }
    }
  }

  static final class Stuck {
    @SuppressWarnings("CheckReturnValue") // Called for its effects.
    public static void main(String[] args) {
      Registry registry = Child.builder().shutdownGrace(Duration.ofMillis(500)).build();
      TestHandler.of("Stuck", (none, ctx) -> Result.ok())
          .afterCommit((receipt, ctx) -> new Semaphore(0).acquireUninterruptibly())
          .register(registry)
          .handle(null, USER);
      if (args[0].equals("exit")) {
        System.exit(0);
      }
      Runtime.getRuntime().addShutdownHook(new Thread(registry::close));
    }
  }

  static final class Unclosed {
    @SuppressWarnings("CheckReturnValue") // Called for its effects.
    public static void main(String[] args) {
      var test = TestRegistry.create(builder -> builder.shutdownGrace(Duration.ofHours(1)));
      TestHandler.of("Held", (none, ctx) -> Result.ok())
          .afterCommit((receipt, ctx) -> System.out.println("ran"))
          .register(test.registry())
          .handle(null, USER);
    }
  }
}
