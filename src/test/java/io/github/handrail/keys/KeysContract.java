package io.github.handrail.keys;

import io.github.handrail.support.TestDatabase;
import org.junit.jupiter.api.Nested;

/** What keys and batches promise on every database, by topic. */
abstract class KeysContract {
  abstract TestDatabase.Source database();

  @Nested
  class Replays extends ReplayContract {
    Replays() {
      super(database());
    }
  }

  @Nested
  class Scoping extends ScopingContract {
    Scoping() {
      super(database());
    }
  }

  @Nested
  class Races extends RaceContract {
    Races() {
      super(database());
    }
  }

  @Nested
  class Outputs extends OutputContract {
    Outputs() {
      super(database());
    }
  }

  @Nested
  class NonTransactional extends NonTransactionalContract {
    NonTransactional() {
      super(database());
    }
  }

  @Nested
  class Storage extends StorageContract {
    Storage() {
      super(database());
    }
  }

  @Nested
  class Batches extends BatchContract {
    Batches() {
      super(database());
    }
  }

  @Nested
  class Resumes extends ResumeContract {
    Resumes() {
      super(database());
    }
  }

  @Nested
  class AuthorizedReplays extends AuthorizedReplayContract {
    AuthorizedReplays() {
      super(database(), false);
    }
  }

  @Nested
  class AuthorizedReplaysUnderSpring extends AuthorizedReplayContract {
    AuthorizedReplaysUnderSpring() {
      super(database(), true);
    }
  }
}
