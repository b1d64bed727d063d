package io.github.handrail.keys;

import io.github.handrail.support.Database;

class MariadbKeysTest extends ServerKeysContract {
  @Override
  Database database() {
    return Database.MARIADB;
  }
}
