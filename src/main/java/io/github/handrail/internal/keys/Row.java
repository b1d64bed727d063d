package io.github.handrail.internal.keys;

/**
 * What a claim found in the table.
 *
 * @param secondsLeft how long the row is still kept, by the database's clock
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Row(Owner owner, int format, byte[] token, Answer answer, long secondsLeft) {
  /** Whose row it is. */
  public enum Owner {
    /** There was no row, and now there is this attempt's. */
    NOBODY,
    /** This attempt has the row, which had been committed before. */
    THIS_ATTEMPT,
    SAME_INPUT,
    OTHER_INPUT
  }

  /** Tells whether the claim got the key, rather than another call's row. */
  public boolean isOurs() {
    return owner == Owner.NOBODY || owner == Owner.THIS_ATTEMPT;
  }

  /** Tells whether it holds the success of an earlier call with the same input. */
  public boolean isReplay() {
    return owner == Owner.SAME_INPUT && answer.isSuccess();
  }

  /** Tells whether another call has the key, and still has time to finish. */
  boolean isRunningElsewhere(Key key) {
    return owner == Owner.SAME_INPUT && answer.isHeldAt(secondsLeft, key);
  }
}
