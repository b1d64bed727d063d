package io.github.handrail.keys;

import org.junit.jupiter.api.Nested;

/** Adds what can only go wrong over a network. */
abstract class ServerKeysContract extends KeysContract {
  @Nested
  class LostCommits extends LostCommitContract {
    LostCommits() {
      super(database());
    }
  }
}
