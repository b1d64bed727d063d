package io.github.handrail.internal.telemetry;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts log lines that repeat, and says when to summarise them: after a second at first, and then
 * ever less often, down to once a minute. It has no thread, so its callers ask it what is due.
 */
final class Repeats {
  private static final int KINDS = 256;
  private static final int SHOWN = 5;
  private static final long FIRST_GAP = SECONDS.toNanos(1);
  private static final long LONGEST_GAP = MINUTES.toNanos(1);
  // After this a kind counts as new, so that its stack trace is never far back in the log.
  private static final long MEMORY = MINUTES.toNanos(10);

  enum Verdict {
    FIRST,
    REPEAT,
    LEFT_OUT
  }

  /** Stands for {@code count} lines that were left out. */
  record Summary(LogLine last, long count) {}

  private static final class Run {
    final long began;
    LogLine last;
    int shown = 1;
    long leftOut;
    long gap = FIRST_GAP;
    long due;

    Run(LogLine first, long now) {
      last = first;
      began = now;
      due = now + gap;
    }
  }

  // The kind that was seen longest ago comes first.
  private final Map<Object, Run> runs = new LinkedHashMap<>(16, 0.75f, true);
  private volatile boolean owesSummary;
  private volatile long firstDue;
  private boolean closed;

  /** Decides on a line. Adds to {@code summaries} that of any kind which it has to forget. */
  synchronized Verdict admit(Object kind, LogLine line, List<Summary> summaries) {
    long now = System.nanoTime();
    Run run = runs.get(kind);
    if (run == null || now - run.began > MEMORY) {
      if (run != null) {
        summarise(run, summaries);
      } else if (runs.size() == KINDS) {
        Iterator<Run> eldest = runs.values().iterator();
        summarise(eldest.next(), summaries);
        eldest.remove();
      }
      runs.put(kind, new Run(line, now));
      return Verdict.FIRST;
    } else if (closed || run.shown < SHOWN) {
      run.shown++;
      return Verdict.REPEAT;
    }
    run.last = line;
    run.leftOut++;
    owe(run);
    return Verdict.LEFT_OUT;
  }

  /** Takes no lock unless something is due, because every call asks. */
  boolean isDue() {
    return owesSummary && System.nanoTime() - firstDue >= 0;
  }

  synchronized List<Summary> takeDue() {
    long now = System.nanoTime();
    List<Summary> summaries = new ArrayList<>();
    owesSummary = false;
    for (Run run : runs.values()) {
      if (run.leftOut > 0 && (closed || now - run.due >= 0)) {
        summarise(run, summaries);
        run.gap = Math.min(2 * run.gap, LONGEST_GAP);
        run.due = now + run.gap;
      } else if (run.leftOut > 0) {
        owe(run);
      }
    }
    return summaries;
  }

  /** Returns all that is owed. No line is left out from now on, since nobody would sum it up. */
  synchronized List<Summary> close() {
    closed = true;
    return takeDue();
  }

  private void owe(Run run) {
    if (!owesSummary || run.due - firstDue < 0) {
      firstDue = run.due;
    }
    owesSummary = true;
  }

  private static void summarise(Run run, List<Summary> summaries) {
    if (run.leftOut > 0) {
      summaries.add(new Summary(run.last, run.leftOut));
      run.leftOut = 0;
    }
  }
}
