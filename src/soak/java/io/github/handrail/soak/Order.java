package io.github.handrail.soak;

import java.util.List;
import java.util.UUID;

/**
 * One thing that a client wants done, however many attempts that takes.
 *
 * @param file the file to delete, or null
 */
record Order(long id, Kind kind, List<Move> moves, UUID file) {
  enum Kind {
    TRANSFER,
    BATCH,
    /** A transfer with no key. It is sent once, so its answer is all that the client learns. */
    UNKEYED,
    /** A resumable command. */
    PAYMENT,
    STORE,
    DELETE
  }

  /** An amount between two accounts, and a fee from the payer to a third. */
  record Move(int payer, int payee, int collector, int amount) {}

  int tenant() {
    return isForFiles() ? Tenants.WITH_FILES : tenantOf(id);
  }

  static int tenantOf(long id) {
    return (int) (id % Tenants.COUNT);
  }

  /** Neighbours in different tenants share a key, which must not make one replay the other. */
  String key() {
    return isForFiles() ? "file-" + id : "key-" + id / Tenants.COUNT;
  }

  private boolean isForFiles() {
    return kind == Kind.STORE || kind == Kind.DELETE;
  }

  boolean keyed() {
    return kind != Kind.UNKEYED;
  }
}
