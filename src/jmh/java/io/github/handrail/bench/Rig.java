package io.github.handrail.bench;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.slf4j.LoggerFactory;

/**
 * What a contender is built from.
 *
 * @param hook the body of the hook, or null for a call without one
 */
record Rig(
    DataSource dataSource,
    Work work,
    Consumer<String> hook,
    MeterRegistry meters,
    OpenTelemetry openTelemetry) {
  static final String HANDLER = "PlaceOrder";
  static final String SCOPE = "orders.write";
  static final String USER = "u1";
  static final String INPUT = "order-1";

  static {
    ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.WARN);
  }

  /** The body of the handler. */
  interface Work {
    Work NONE = (connection, input) -> input;

    String run(Connection connection, String input) throws SQLException;
  }

  /** Has no hook, in-memory meters and a tracer that records nothing. */
  Rig(DataSource dataSource, Work work) {
    this(dataSource, work, null, new SimpleMeterRegistry(), OpenTelemetry.noop());
  }

  Rig withHook(Consumer<String> body) {
    return new Rig(dataSource, work, body, meters, openTelemetry);
  }

  Rig withTelemetry(MeterRegistry registry, OpenTelemetry tracing) {
    return new Rig(dataSource, work, hook, registry, tracing);
  }
}
