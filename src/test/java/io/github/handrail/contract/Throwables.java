package io.github.handrail.contract;

import io.github.handrail.contract.Rig.Work;

/** Lets a handler throw whatever a test hands it. */
final class Throwables {
  private Throwables() {}

  static Work throwing(Throwable thrown) {
    return ctx -> rethrow(thrown);
  }

  static void rethrow(Throwable thrown) throws Exception {
    if (thrown instanceof Error error) {
      throw error;
    }
    throw (Exception) thrown;
  }
}
