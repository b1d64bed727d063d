package io.github.handrail.example;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;

/** A stored file. Its name is a label of the owner's choosing, and need not be unique. */
public record FileInfo(UUID id, String name, int size) {
  static FileInfo of(ResultSet row) throws SQLException {
    return new FileInfo(Jdbc.id(row), row.getString("name"), row.getInt("size"));
  }
}
