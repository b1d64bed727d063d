module consumer {
  requires com.h2database;
  requires io.github.handrail;
  requires java.naming; // H2's data sources implement its interfaces.

  opens consumer; // For JSON calls, idempotency keys and logged inputs.
}
