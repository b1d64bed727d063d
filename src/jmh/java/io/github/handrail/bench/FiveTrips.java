package io.github.handrail.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.handrail.support.Sql;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import tools.jackson.databind.json.JsonMapper;

/** The usual idempotent write, by hand: select the key, insert it, work, update it, commit. */
final class FiveTrips implements AutoCloseable {
  static final String TABLE = "request_keys";
  static final String DDL =
      """
      create table request_keys (
        id bytea primary key,
        fingerprint bytea not null,
        response text,
        created_at timestamptz not null default now());
      create index on request_keys (created_at)
      """;

  private final JsonMapper json = new JsonMapper();
  private final HandWritten pipeline;

  FiveTrips(DataSource pool) {
    pipeline = new HandWritten(new Rig(pool, Orders::insert));
  }

  void callWithFreshKey() throws Exception {
    byte[] id = sha256((Rig.USER + "/" + Rig.HANDLER + "/" + Orders.freshKey()).getBytes(UTF_8));
    pipeline.call((connection, input) -> once(connection, id, input), Rig.INPUT);
  }

  private String once(Connection connection, byte[] id, String input) throws SQLException {
    byte[] fingerprint = sha256(json.writeValueAsBytes(input));
    String find = "select response from request_keys where id = ? and fingerprint = ?";
    List<String> earlier = Sql.strings(connection, find, id, fingerprint);
    if (!earlier.isEmpty()) {
      return json.readValue(earlier.get(0), String.class);
    }
    Sql.update(connection, "insert into request_keys values (?, ?)", id, fingerprint);
    String output = Orders.insert(connection, input);
    String store = "update request_keys set response = ? where id = ?";
    Sql.update(connection, store, json.writeValueAsString(output), id);
    return output;
  }

  private static byte[] sha256(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    pipeline.close();
  }
}
