package io.github.handrail.keys;

import io.github.handrail.support.Database;

class H2KeysTest extends KeysContract {
  @Override
  Database database() {
    return Database.H2;
  }
}
