package io.github.handrail.soak;

import java.util.List;
import java.util.UUID;

/**
 * One thing that a client wants done, however many attempts that takes. Its id is its key.
 *
 * @param file the file to delete, or null
 */
record Order(long id, Kind kind, List<Move> moves, UUID file) {
  enum Kind {
    TRANSFER,
    BATCH,
    /** A transfer with no key. It is sent once, so its answer is all that the client learns. */
    UNKEYED,
    STORE,
    DELETE
  }

  /** An amount between two accounts, and a fee from the payer to a third. */
  record Move(int payer, int payee, int collector, int amount) {}

  boolean keyed() {
    return kind != Kind.UNKEYED;
  }
}
