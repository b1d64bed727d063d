package io.github.handrail.internal.jdbc;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The data sources that a registry's calls use. One that the application drops is forgotten. */
public final class Databases {
  private final Watchdog watchdog = new Watchdog();
  private final Map<DataSource, Database.Facts> known =
      Collections.synchronizedMap(new WeakHashMap<>());

  public Database of(@Nullable DataSource pool) {
    return new Database(pool, known.computeIfAbsent(pool, first -> new Database.Facts()), watchdog);
  }
}
