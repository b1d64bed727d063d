/** A mutation pipeline whose result tells the truth about the commit. */
module io.github.handrail {
  requires transitive java.sql;
  requires transitive io.opentelemetry.api;
  requires transitive micrometer.core;
  requires transitive tools.jackson.databind;
  requires io.opentelemetry.context;
  requires org.slf4j;
  requires static org.jspecify;

  exports io.github.handrail;
}
