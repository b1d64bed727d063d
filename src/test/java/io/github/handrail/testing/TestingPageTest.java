package io.github.handrail.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import io.github.handrail.Status;
import io.github.handrail.example.BlobSweep;
import io.github.handrail.example.DeleteFile;
import io.github.handrail.example.FileSchema;
import io.github.handrail.example.FileStore;
import io.github.handrail.example.FolderBlobStore;
import io.github.handrail.example.StoreFile;
import io.github.handrail.support.Database;
import io.github.handrail.support.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestingPageTest {
  private static final class Invite extends BaseHandler<String, Void> {
    private final Consumer<String> mailer;

    Invite(Consumer<String> mailer) {
      this.mailer = mailer;
    }

    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("users.write"));
    }

    @Override
    protected Result<Void> execute(String name, HandlerContext ctx) {
      return Result.ok();
    }

    @Override
    protected void afterCommit(Receipt<String, Void> receipt, HandlerContext ctx) {
      mailer.accept(receipt.input());
    }
  }

  @Test
  void withoutADatabase() {
    var admin = RequestContext.builder().scopes("users.write").build();
    List<String> mails = new ArrayList<>();
    try (TestRegistry test = TestRegistry.create()) {
      Invite invite = test.register(new Invite(mails::add));

      assertEquals(Status.FORBIDDEN, invite.handle("eve", RequestContext.anonymous()).status());
      assertEquals(Status.OK, invite.handle("ada", admin).status());
      assertEquals(List.of(), mails); // The hook is held.

      test.runHooks();
      assertEquals(List.of("ada"), mails);
    }
  }

  @Test
  void theSweepHealsALostHook(@TempDir Path folder) throws Exception {
    var user = RequestContext.builder().userId("ada").scopes(FileStore.WRITE).build();
    var blobs = new FolderBlobStore(folder);
    try (TestDatabase db = Database.H2.open()) {
      DataSource pool = db.pool();
      FileSchema.create(pool);
      try (TestRegistry test = TestRegistry.create(builder -> builder.dataSource(pool))) {
        Registry registry = test.registry();
        BlobSweep sweep = FileStore.register(registry, blobs);
        UUID id = registry.dispatch(new StoreFile.Input("a", new byte[1]), user).orElseThrow().id();
        registry.dispatch(new DeleteFile.Input(id), user).orElseThrow();

        assertEquals(1, test.loseHooks().size()); // As if the JVM had died after the commit.
        assertTrue(blobs.get(id).isPresent());

        sweep.runFully(); // What the next start-up does.
        assertTrue(blobs.get(id).isEmpty());
      }
    }
  }
}
