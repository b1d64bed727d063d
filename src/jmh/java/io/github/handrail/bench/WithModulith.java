package io.github.handrail.bench;

import io.github.handrail.example.BlobStore;
import io.github.handrail.support.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.modulith.events.ApplicationModuleListener;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.json.JsonMapper;

/** The example's delete as a Spring Boot service, with Modulith's JDBC event registry. */
final class WithModulith implements AutoCloseable {
  private final Chores chores;
  private final ConfigurableApplicationContext context;
  private final FileService files;

  WithModulith(Rig rig, BlobStore blobs) {
    // Boot starts the listener's threads, so these chores only time the hook and never run it.
    chores = new Chores(rig.withHook(input -> {}));
    System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    context =
        new SpringApplicationBuilder(Setup.class, FileService.class, Listener.class)
            .properties(
                "spring.main.banner-mode=off",
                "spring.modulith.events.jdbc.schema-initialization.enabled=true")
            .initializers(
                (GenericApplicationContext beans) -> {
                  beans.getBeanFactory().registerSingleton("dataSource", rig.dataSource());
                  beans.registerBean(BlobStore.class, () -> blobs);
                  beans.registerBean(JsonMapper.class, () -> new JsonMapper());
                  beans.registerBean(TaskDecorator.class, () -> chores::asHook);
                })
            .run();
    files = context.getBean(FileService.class);
  }

  void delete(UUID id) throws Exception {
    chores.checkScope();
    Verify.equal("deleted", true, chores.observe(() -> files.delete(id, chores.caller.userId())));
  }

  @Override
  public void close() {
    context.close();
    chores.close();
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  static class Setup {}

  record FileDeleted(UUID id) {}

  static class FileService {
    private final DataSource pool;
    private final ApplicationEventPublisher events;

    FileService(DataSource pool, ApplicationEventPublisher events) {
      this.pool = pool;
      this.events = events;
    }

    @Transactional(rollbackFor = SQLException.class)
    public boolean delete(UUID id, String user) throws SQLException {
      Connection connection = DataSourceUtils.getConnection(pool);
      String owner = "select owner from files where id = ? and deleted_at is null";
      String tombstone = "update files set deleted_at = now() where id = ? and deleted_at is null";
      if (!Sql.strings(connection, owner, id).equals(List.of(user))
          || Sql.update(connection, tombstone, id) != 1) {
        return false;
      }
      events.publishEvent(new FileDeleted(id));
      return true;
    }
  }

  static class Listener {
    private final BlobStore blobs;

    Listener(BlobStore blobs) {
      this.blobs = blobs;
    }

    @ApplicationModuleListener
    public void on(FileDeleted event) throws IOException {
      blobs.delete(event.id());
    }
  }
}
