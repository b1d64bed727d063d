package io.github.handrail.keys;

import io.github.handrail.support.Database;
import io.github.handrail.support.TestDatabase;

class MariadbConnectorJKeysTest extends ServerKeysContract {
  @Override
  TestDatabase.Source database() {
    return Database.MARIADB_WITH_CONNECTOR_J;
  }
}
