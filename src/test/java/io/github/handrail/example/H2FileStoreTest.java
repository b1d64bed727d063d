package io.github.handrail.example;

import io.github.handrail.support.Database;

class H2FileStoreTest extends FileStoreContract {
  H2FileStoreTest() {
    super(Database.H2);
  }
}
