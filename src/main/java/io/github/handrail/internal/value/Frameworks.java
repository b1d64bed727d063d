package io.github.handrail.internal.value;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The classes of other libraries that Handrail recognises. They go by name because none is linked,
 * and they are here, not in an adapter, because an application can use them with no adapter at all.
 */
public final class Frameworks {
  private static final List<String> PROXY_MARKS =
      List.of("CGLIB$$", "$$Enhancer", "_$$_", "$ByteBuddy$", "$MockitoMock$");
  private static final Set<String> OPTIMISTIC_LOCKS =
      Set.of(
          "jakarta.persistence.OptimisticLockException",
          "org.hibernate.StaleStateException",
          "org.springframework.dao.OptimisticLockingFailureException");
  // Many more, such as the socket's and Apache HttpClient's, are an InterruptedIOException.
  private static final Set<String> TIMEOUTS =
      Set.of(
          "java.util.concurrent.TimeoutException",
          "java.util.concurrent.StructuredTaskScope$TimeoutException",
          "java.net.http.HttpTimeoutException",
          "java.nio.channels.InterruptedByTimeoutException",
          "jakarta.persistence.LockTimeoutException",
          "jakarta.persistence.QueryTimeoutException",
          "org.hibernate.QueryTimeoutException",
          "org.hibernate.exception.LockTimeoutException",
          "org.springframework.dao.QueryTimeoutException",
          "org.springframework.transaction.TransactionTimedOutException",
          "org.springframework.web.context.request.async.AsyncRequestTimeoutException",
          "org.springframework.amqp.AmqpTimeoutException",
          "org.springframework.amqp.core.AmqpReplyTimeoutException",
          "org.springframework.kafka.requestreply.KafkaReplyTimeoutException",
          "io.netty.channel.ConnectTimeoutException",
          "io.netty.handler.timeout.TimeoutException",
          "io.netty.handler.ssl.SslHandshakeTimeoutException",
          "io.netty.resolver.dns.DnsNameResolverTimeoutException",
          "io.lettuce.core.RedisCommandTimeoutException",
          "io.smallrye.mutiny.TimeoutException",
          "org.apache.kafka.common.errors.TimeoutException",
          "org.eclipse.microprofile.faulttolerance.exceptions.TimeoutException",
          "org.redisson.client.RedisTimeoutException",
          "com.google.common.util.concurrent.UncheckedTimeoutException",
          "com.mongodb.MongoTimeoutException",
          "com.mongodb.MongoExecutionTimeoutException",
          "com.datastax.oss.driver.api.core.DriverTimeoutException",
          "dev.failsafe.TimeoutExceededException",
          "software.amazon.awssdk.core.exception.ApiCallTimeoutException",
          "software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException");
  private static final Set<String> ASYNCHRONOUS =
      Set.of(
          Future.class.getName(),
          CompletionStage.class.getName(),
          Flow.Publisher.class.getName(),
          "org.reactivestreams.Publisher",
          "io.reactivex.rxjava3.core.SingleSource",
          "io.reactivex.rxjava3.core.MaybeSource",
          "io.reactivex.rxjava3.core.CompletableSource",
          "io.reactivex.rxjava3.core.ObservableSource",
          "io.smallrye.mutiny.Uni");
  private static final ClassValue<Boolean> IS_ASYNCHRONOUS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return isA(type, ASYNCHRONOUS::contains);
        }
      };

  private Frameworks() {}

  static boolean isProxy(Class<?> type) {
    return type.isSynthetic() || PROXY_MARKS.stream().anyMatch(type.getName()::contains);
  }

  /** Returns the bean behind a Quarkus proxy, which passes even final methods on, or else this. */
  public static Object behindClientProxy(Object bean) {
    if (!isA(bean.getClass(), "io.quarkus.arc.ClientProxy"::equals)) {
      return bean;
    }
    try {
      return bean.getClass().getMethod("arc_contextualInstance").invoke(bean);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "A handler must be one instance. Make it @ApplicationScoped or @Singleton.", e);
    }
  }

  /** Tells whether a value of this type stands for work that may still be running. */
  public static boolean isAsynchronous(Class<?> type) {
    return IS_ASYNCHRONOUS.get(type);
  }

  public static boolean isOptimisticLockFailure(Throwable e) {
    return isA(e.getClass(), OPTIMISTIC_LOCKS::contains);
  }

  public static boolean isTimeout(Throwable e) {
    return isA(e.getClass(), TIMEOUTS::contains)
        || (e.getClass().getName().equals("org.hibernate.TransactionException")
            && String.valueOf(e.getMessage()).contains("timeout expired"));
  }

  /** Tells whether the data source is known to pick a database by the calling thread. */
  public static boolean routesByThread(DataSource source) {
    try {
      String router = "org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource";
      return source.isWrapperFor(Class.forName(router, false, source.getClass().getClassLoader()));
    } catch (ClassNotFoundException | SQLException | RuntimeException notThatKind) {
      return false;
    }
  }

  private static boolean isA(@Nullable Class<?> type, Predicate<String> name) {
    return type != null
        && (name.test(type.getName())
            || isA(type.getSuperclass(), name)
            || Arrays.stream(type.getInterfaces()).anyMatch(parent -> isA(parent, name)));
  }
}
