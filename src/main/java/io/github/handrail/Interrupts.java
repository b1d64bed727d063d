package io.github.handrail;

/**
 * Sets a caller's interrupt aside during clean-up. Left set, it would close a virtual thread's
 * socket, or the file of an embedded database.
 */
final class Interrupts {
  private Interrupts() {}

  static boolean suspend() {
    return Thread.interrupted();
  }

  static void resume(boolean interrupted) {
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
