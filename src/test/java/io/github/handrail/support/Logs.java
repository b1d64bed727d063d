package io.github.handrail.support;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.LoggerFactory;

/** Captures what is logged under {@code io.github.handrail}, at every level, until closed. */
public final class Logs implements AutoCloseable {
  private final Logger logger = (Logger) LoggerFactory.getLogger("io.github.handrail");
  private final Level previousLevel = logger.getLevel();
  private final Queue<ILoggingEvent> events = new ConcurrentLinkedQueue<>();
  private final AppenderBase<ILoggingEvent> appender =
      new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
          // Logback reads the MDC and the thread name lazily.
          event.prepareForDeferredProcessing();
          events.add(event);
        }
      };

  public Logs() {
    appender.setContext(logger.getLoggerContext());
    appender.start();
    logger.addAppender(appender);
    logger.setLevel(Level.TRACE);
  }

  public List<ILoggingEvent> events() {
    return List.copyOf(events);
  }

  /** The messages logged at exactly this level. */
  public List<String> at(Level level) {
    return events.stream()
        .filter(event -> event.getLevel().equals(level))
        .map(ILoggingEvent::getFormattedMessage)
        .toList();
  }

  /** All that an appender could print: messages, MDC, key-value pairs and stack traces. */
  public String text() {
    var text = new StringBuilder();
    for (ILoggingEvent event : events) {
      text.append(event).append(' ').append(event.getMDCPropertyMap());
      text.append(' ').append(event.getKeyValuePairs()).append('\n');
      text.append(ThrowableProxyUtil.asString(event.getThrowableProxy()));
    }
    return text.toString();
  }

  @Override
  public void close() {
    logger.setLevel(previousLevel);
    logger.detachAppender(appender);
  }
}
