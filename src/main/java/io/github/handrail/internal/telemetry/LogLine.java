package io.github.handrail.internal.telemetry;

import io.github.handrail.internal.dialect.Causes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.event.Level;
import org.slf4j.helpers.MessageFormatter;

/** A line for the log, without its exception. */
record LogLine(Logger logger, Level level, String format, List<Object> values) {
  /** Returns what is equal between lines that differ only in figures, trace id and messages. */
  Object kind(@Nullable Throwable cause) {
    List<@Nullable Object> parts = new ArrayList<>(List.of(logger.getName(), level, format));
    int telling = format.endsWith("trace {}") ? values.size() - 1 : values.size();
    values.stream().limit(telling).filter(value -> !(value instanceof Number)).forEach(parts::add);
    for (Throwable e : cause == null ? List.<Throwable>of() : Causes.of(cause)) {
      parts.add(e.getClass().getName());
      parts.add(Arrays.hashCode(e.getStackTrace()));
      if (e instanceof SQLException sql) {
        parts.add(sql.getSQLState());
        parts.add(sql.getErrorCode());
      }
    }
    return parts;
  }

  String text() {
    return MessageFormatter.basicArrayFormat(format, values.toArray());
  }

  void write(@Nullable Throwable cause) {
    logger.atLevel(level).setCause(cause).log(format, values.toArray());
  }
}
