package io.github.handrail.keys;

import io.github.handrail.support.Database;

class MysqlKeysTest extends ServerKeysContract {
  @Override
  Database database() {
    return Database.MYSQL;
  }
}
