package io.github.handrail.keys;

import static io.github.handrail.keys.Outcomes.failed;
import static io.github.handrail.keys.Outcomes.fresh;
import static io.github.handrail.keys.Outcomes.replayed;

import io.github.handrail.BaseHandler;
import io.github.handrail.Dispatchable;
import io.github.handrail.HandlerContext;
import io.github.handrail.Registry;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.github.handrail.support.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A handler that says for itself what makes two inputs the same. */
class OwnFingerprintTest extends Shop {
  record Upload(Path file, Instant received) implements Dispatchable<Long> {}

  static final class Store extends BaseHandler<Upload, Long> {
    @Override
    protected Object fingerprint(Upload upload) {
      try {
        return Files.readAllBytes(upload.file());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    protected Result<Long> execute(Upload upload, HandlerContext ctx) throws IOException {
      return Result.ok(Files.size(upload.file()));
    }
  }

  OwnFingerprintTest() {
    super(Database.H2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void knowsAnUploadByItsContent(boolean inABatch, @TempDir Path folder) throws IOException {
    Registry registry = registry();
    registry.register(new Store());
    Function<Path, Result<?>> send =
        file -> {
          var upload = new Upload(file, Instant.now());
          return inABatch
              ? registry.dispatchAll(List.of(upload), ALICE, KEY)
              : registry.dispatch(upload, ALICE, KEY);
        };

    fresh(send.apply(Files.writeString(folder.resolve("a"), "same")));

    replayed(send.apply(Files.writeString(folder.resolve("b"), "same")));
    failed(send.apply(Files.writeString(folder.resolve("a"), "other")), Status.UNPROCESSABLE);
  }
}
