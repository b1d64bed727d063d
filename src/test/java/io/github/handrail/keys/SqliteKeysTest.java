package io.github.handrail.keys;

import io.github.handrail.support.Database;

class SqliteKeysTest extends KeysContract {
  @Override
  Database database() {
    return Database.SQLITE;
  }
}
