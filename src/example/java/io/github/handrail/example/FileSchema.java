package io.github.handrail.example;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import javax.sql.DataSource;

/** The file store's tables, on H2 or PostgreSQL. An application would make this a migration. */
public final class FileSchema {
  private static final String TABLES =
      """
      create table if not exists files (
        id uuid primary key,
        owner varchar not null,
        name varchar not null,
        size integer not null,
        deleted_at timestamp with time zone, -- the tombstone: the blob must go
        failed_at timestamp with time zone,  -- when a sweep last began a delete that is not done
        purged_at timestamp with time zone   -- the blob has gone
      );
      create index if not exists files_by_owner on files (owner, id)
      """;

  // Holds only the sweep's backlog, however large the table grows. H2 has no partial indexes.
  private static final String BACKLOG_INDEX =
      """
      create index if not exists files_to_purge on files (id)
      where deleted_at is not null and purged_at is null
      """;

  private FileSchema() {}

  /** Creates whatever is missing. Like any migration, it should run in one JVM at a time. */
  public static void create(DataSource database) throws SQLException {
    String id = "cast('" + UUID.randomUUID() + "' as uuid) as id";
    try (Connection connection = database.getConnection();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(true);
      statement.execute(TABLES);
      statement.execute("create table if not exists file_store as select " + id);
      if (connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
        statement.execute(BACKLOG_INDEX);
      }
    }
  }

  /**
   * Returns the random id that the tables were created with. Name the blob folder or bucket prefix
   * after it, and a sweep that is given the wrong database cannot take the blobs for orphans.
   */
  public static UUID storeId(DataSource database) throws SQLException {
    try (Connection connection = database.getConnection();
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("select id from file_store")) {
      row.next();
      return Jdbc.id(row);
    }
  }
}
