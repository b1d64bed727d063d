package io.github.handrail.spring;

import org.hibernate.Session;
import org.hibernate.SessionEventListener;

/** Counts the statements that a Hibernate session's flushes send. */
final class FlushedWrites implements SessionEventListener {
  private static final long serialVersionUID = 1;
  private static final String PROPERTY = FlushedWrites.class.getName();

  private boolean flushing;
  private long count;

  private FlushedWrites() {}

  /** A listener cannot be removed, so a session gets only one. */
  static FlushedWrites of(Session session) {
    if (session.getProperties().get(PROPERTY) instanceof FlushedWrites known) {
      return known;
    }
    var made = new FlushedWrites();
    session.setProperty(PROPERTY, made);
    session.addEventListeners(made);
    return made;
  }

  long count() {
    return count;
  }

  @Override
  public void flushStart() {
    flushing = true;
  }

  @Override
  public void flushEnd(int entities, int collections) {
    flushing = false;
  }

  @Override
  public void partialFlushStart() {
    flushing = true;
  }

  @Override
  public void partialFlushEnd(int entities, int collections) {
    flushing = false;
  }

  @Override
  public void jdbcExecuteStatementStart() {
    count += flushing ? 1 : 0;
  }

  @Override
  public void jdbcExecuteBatchStart() {
    jdbcExecuteStatementStart();
  }
}
