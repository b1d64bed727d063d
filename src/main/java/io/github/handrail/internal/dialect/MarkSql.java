package io.github.handrail.internal.dialect;

import org.jspecify.annotations.Nullable;

/**
 * The SQL for a number that is written in a transaction, and that a rollback takes back. In {@code
 * write} and {@code read}, {@code {slot}} stands for which number it is and {@code {value}} for it.
 *
 * @param create makes the place for it without committing, if it needs one
 */
public record MarkSql(@Nullable String create, String write, String read) {
  /** Writes with {@code REPLACE}. */
  static MarkSql inTemporaryTable(String create) {
    return inTemporaryTable(
        create.replace("{table}", "handrail_mark (slot int primary key, mark bigint)"),
        "replace into handrail_mark");
  }

  static MarkSql inTemporaryTable(String create, String upsert) {
    return new MarkSql(
        create,
        upsert + " values ({slot}, {value})",
        "select coalesce(max(mark), 0) from handrail_mark where slot = {slot}");
  }
}
