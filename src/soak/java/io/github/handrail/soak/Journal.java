package io.github.handrail.soak;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The record as it grows: in memory for the checker, and as JSON lines for whoever must debug. */
final class Journal implements AutoCloseable {
  private final List<Event> events = new ArrayList<>();
  private final PrintWriter file;

  Journal(Path path) throws IOException {
    file = new PrintWriter(Files.newBufferedWriter(path));
  }

  synchronized void add(Event event) {
    events.add(event);
    file.println(event.toJson());
  }

  History history() {
    return new History(copy());
  }

  private synchronized List<Event> copy() {
    return List.copyOf(events);
  }

  @Override
  public void close() {
    file.close();
  }
}
