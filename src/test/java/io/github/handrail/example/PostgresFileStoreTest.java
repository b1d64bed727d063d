package io.github.handrail.example;

import io.github.handrail.support.Database;

class PostgresFileStoreTest extends FileStoreContract {
  PostgresFileStoreTest() {
    super(Database.POSTGRESQL);
  }
}
