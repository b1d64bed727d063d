package io.github.handrail.example;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.Optional;
import java.util.UUID;

/** A temporary folder and a schema of the demo's own, both gone afterwards. */
final class DemoScratch {
  interface Work {
    void run(HikariDataSource pool, Path blobFolder) throws IOException, SQLException;
  }

  private DemoScratch() {}

  static void with(Optional<String> url, Work work) throws IOException, SQLException {
    Path folder = Files.createTempDirectory("handrail-demo");
    try (var admin = Pools.open(url, folder)) {
      String schema = "handrail_demo_" + UUID.randomUUID().toString().replace("-", "");
      execute(admin, "create schema \"" + schema + "\"");
      var config = Pools.config(url, folder);
      config.setSchema(schema);
      try (var pool = new HikariDataSource(config)) {
        FileSchema.create(pool);
        work.run(pool, folder.resolve("blobs"));
      } finally {
        execute(admin, "drop schema \"" + schema + "\" cascade");
      }
    } finally {
      try (var paths = Files.walk(folder)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  private static void execute(HikariDataSource pool, String sql) throws SQLException {
    try (var connection = pool.getConnection();
        var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
