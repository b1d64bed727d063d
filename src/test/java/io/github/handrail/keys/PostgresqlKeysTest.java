package io.github.handrail.keys;

import io.github.handrail.support.Database;

class PostgresqlKeysTest extends ServerKeysContract {
  @Override
  Database database() {
    return Database.POSTGRESQL;
  }
}
