package io.github.handrail.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerOptions;
import io.github.handrail.support.TestHandler;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.dao.EmptyResultDataAccessException;
import org.springframework.util.ClassUtils;

/** Each part backs off where its library is missing. The JARs are really left out. */
class AbsentLibrariesTest {
  /** Runs in the smaller class path, and returns the status of a call that throws. */
  public static final class Start implements Supplier<String> {
    @Override
    public String get() {
      var handler =
          TestHandler.<String, Void>of(
                  "find",
                  (text, ctx) -> {
                    throw new EmptyResultDataAccessException(1);
                  })
              .options(HandlerOptions.nonTransactional())
              .build();
      try (var context = new AnnotationConfigApplicationContext()) {
        context.registerBean(BaseHandler.class, () -> handler);
        context.register(Boot.class);
        context.refresh();
        return handler
            .handle("", context.getBean(RequestContextProvider.class).current())
            .status()
            .name();
      }
    }
  }

  @ImportAutoConfiguration({HandrailAutoConfiguration.class, HandrailWebAutoConfiguration.class})
  static class Boot {}

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spring-(security|web|test|orm)|servlet|valid|tracing|brave|jackson-databind-2|hibernate|persistence-api",
        "spring-webmvc|servlet|hibernate-validator|bridge|jackson-databind-2"
      })
  void startsAndMapsWhatIsLeft(String absent) throws Exception {
    List<URL> kept = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      var file = new File(entry);
      if (!Pattern.compile(absent).matcher(file.getName()).find()) {
        kept.add(file.toURI().toURL());
      }
    }
    ClassLoader own = Thread.currentThread().getContextClassLoader();
    try (var loader =
        new URLClassLoader(kept.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Thread.currentThread().setContextClassLoader(loader);
      var start =
          (Supplier<?>) loader.loadClass(Start.class.getName()).getConstructor().newInstance();

      assertThat(ClassUtils.isPresent("jakarta.servlet.Servlet", loader)).isFalse();
      assertThat(start.get()).isEqualTo("NOT_FOUND");
    } finally {
      Thread.currentThread().setContextClassLoader(own);
    }
  }
}
