package io.github.handrail.testing;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The table of idempotency keys, for the statements that Handrail sends to it. It locks no row,
 * because one registry lets the calls with a key claim it one at a time. It is never purged.
 */
final class KeysInMemory {
  // A row has the columns in the order in which Handrail selects them.
  private static final int TOKEN = 2;
  private static final int OUTCOME = 3;
  private static final int OUTPUT = 4;
  private static final int EXPIRY = 5;

  private final Map<ByteBuffer, Optional<@Nullable Object[]>> committed = new ConcurrentHashMap<>();

  Transaction open() {
    return new Transaction();
  }

  private static long now() {
    return Instant.now().getEpochSecond();
  }

  private static ByteBuffer bytes(@Nullable Object value) {
    return ByteBuffer.wrap((byte[]) requireNonNull(value));
  }

  private static long number(@Nullable Object value) {
    return (long) requireNonNull(value);
  }

  /** One connection's view. A deleted row is an empty one. */
  final class Transaction {
    private final Map<ByteBuffer, Optional<@Nullable Object[]>> written = new HashMap<>();
    int updateCount;

    @Nullable Void end(boolean commit) {
      if (commit) {
        committed.putAll(written);
      }
      written.clear();
      return null;
    }

    List<List<@Nullable Object>> query(String sql, List<@Nullable Object> values) {
      @Nullable Object[] row = sql.startsWith("select format") ? copyOf(values.get(0)) : null;
      if (row == null) {
        return List.of();
      }
      row[EXPIRY] = number(row[EXPIRY]) - now();
      return List.of(Arrays.asList(row));
    }

    /** Returns false, as {@code Statement.execute} does where there is no result set. */
    boolean update(String sql, List<@Nullable Object> values) {
      updateCount = 0;
      if (sql.startsWith("insert") && copyOf(values.get(0)) == null) {
        @Nullable Object[] row = Arrays.copyOf(values.subList(1, 5).toArray(), EXPIRY + 1);
        row[EXPIRY] = now() + number(values.get(5));
        write(values.get(0), row);
      } else if (sql.startsWith("update") || sql.startsWith("delete")) {
        change(sql, values);
      }
      return false;
    }

    /** Each such statement sets no columns, the answer, or the token and the answer. */
    private void change(String sql, List<@Nullable Object> values) {
      int set = sql.contains("set token") ? 3 : sql.contains("set outcome") ? 2 : 0;
      @Nullable Object[] row = copyOf(values.get(set));
      if (row == null || !bytes(row[TOKEN]).equals(bytes(values.get(set + 1)))) {
        return;
      } else if (set == 3
          && !bytes(row[TOKEN]).equals(bytes(values.get(0)))
          && !requireNonNull(row[OUTCOME]).equals(values.get(6))) {
        return;
      }
      System.arraycopy(values.toArray(), 0, row, OUTPUT + 1 - set, set);
      row[EXPIRY] = number(row[EXPIRY]) + (sql.contains("expires_at + 1") ? 1 : 0);
      write(values.get(set), sql.startsWith("delete") ? null : row);
    }

    private void write(@Nullable Object hash, @Nullable Object @Nullable [] row) {
      written.put(bytes(hash), Optional.ofNullable(row));
      updateCount = 1;
    }

    private @Nullable Object @Nullable [] copyOf(@Nullable Object hash) {
      var stored = committed.getOrDefault(bytes(hash), Optional.empty());
      return written.getOrDefault(bytes(hash), stored).map(row -> row.clone()).orElse(null);
    }
  }
}
