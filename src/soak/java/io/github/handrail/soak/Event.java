package io.github.handrail.soak;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.UUID;
import tools.jackson.databind.json.JsonMapper;

/**
 * One line of the record, and of the talk between the driver and a node.
 *
 * <p>A life is one run of a node's JVM. A stamp names one write: it is made afresh by each run of
 * {@code execute}, so work that was rolled back cannot pass for the retry that committed.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "event")
sealed interface Event {
  JsonMapper JSON = new JsonMapper();

  default String toJson() {
    return JSON.writeValueAsString(this);
  }

  static Event parse(String json) {
    return JSON.readValue(json, Event.class);
  }

  /** How an attempt is cut short. */
  enum Stop {
    NEVER,
    CANCEL,
    TIMEOUT
  }

  /** A call, recorded before it is sent. With no answer, it may or may not have committed. */
  record Attempt(long id, int life, Order order, Stop stop, int stopMillis) implements Event {}

  /**
   * What a call returned.
   *
   * @param serial counts the calls that have returned in this life
   * @param code {@link #OK}, {@link #REPLAYED} or a failure's code
   * @param commitLost whether the connection broke during this call's commit
   * @param millis how long the call took
   */
  record Answer(
      long attempt,
      long serial,
      String code,
      List<String> stamps,
      boolean retryable,
      boolean commitLost,
      String cause,
      long millis)
      implements Event {
    static final String OK = "OK";
    static final String REPLAYED = "REPLAYED";
    static final String UNKNOWN = "OUTCOME_UNKNOWN";
    static final String CANCELED = "CANCELED";

    boolean is(String expected) {
      return code.equals(expected);
    }

    boolean succeeded() {
      return is(OK) || is(REPLAYED);
    }

    /** A cancel says nothing of an earlier attempt whose answer was lost. */
    boolean definite() {
      return !retryable && !is(CANCELED);
    }
  }

  /** The card processor was called. It charges once for each key. */
  record Charged(long order, UUID key) implements Event {}

  /** The standby has taken over. */
  record Promoted() implements Event {}

  /** A life's network has gone silent, or has healed. */
  record Silence(int life, boolean begins) implements Event {}

  /** A hook has started. */
  record HookRan(String stamp) implements Event {}

  /** The life stayed up until no hook was pending for its answers up to {@code serial}. */
  record Drained(int life, long serial, long conflictRetries) implements Event {}

  /** A full sweep, at a node's start or at the very end. */
  record Swept(int purged) implements Event {}

  /** The size of the node that is never stopped. The heap is measured after a full collection. */
  record Gauge(long heapKib, long threads, long descriptors, long sockets) implements Event {}

  /** A fault that has hit. Sent to a node, it arms the blob store. */
  record Fault(Chaos.Kind kind, int millis) implements Event {}
}
