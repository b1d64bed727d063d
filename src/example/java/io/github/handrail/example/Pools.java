package io.github.handrail.example;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import java.util.Optional;

/** Opens the database that the command line names. */
final class Pools {
  private Pools() {}

  /** Returns a pool on the URL, or else on an H2 database in the folder. */
  static HikariDataSource open(Optional<String> url, Path folder) {
    return new HikariDataSource(config(url, folder));
  }

  static HikariConfig config(Optional<String> url, Path folder) {
    var config = new HikariConfig();
    config.setJdbcUrl(url.orElseGet(() -> h2(folder)));
    config.setMinimumIdle(1);
    return config;
  }

  private static String h2(Path folder) {
    String file = folder.toAbsolutePath().resolve("rows").toString();
    if (file.contains(";")) {
      throw new IllegalArgumentException("H2 cannot use a folder with a semicolon in its path");
    }
    // retry: keeps an interrupt from closing the database. WRITE_DELAY=0 writes a commit before
    // reporting it. DB_CLOSE_ON_EXIT=FALSE leaves the database open while the hooks drain.
    return "jdbc:h2:retry:" + file + ";WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE";
  }
}
