package orders;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.handrail.CallOptions;
import io.github.handrail.MisuseException;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.Status;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Collections;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

@QuarkusTest
class OrdersTest {
  private static final RequestContext USER = RequestContext.builder().userId("ann").build();

  @Inject Registry registry;
  @Inject PlaceOrder place;
  @Inject Purchases purchases;
  @Inject Announcer announcer;
  @Inject DataSource pool;

  @Test
  void theHandlerHasTheNameOfItsClass() {
    assertEquals("PlaceOrder", registry.operations().get(0).name());
  }

  @Test
  void aFailureUndoesTheRepositorysWork() {
    assertEquals(Status.FORBIDDEN, place.handle(-1, USER).status());
    assertAbsent(-1);
  }

  @Test
  void aConstraintThatFailsInTheCommitIsAConflict() {
    assertEquals(Status.CREATED, place.handle(1, USER).status());
    assertEquals(Status.CONFLICT, place.handle(1, USER).status());
    assertPlacedOnce(1);
  }

  @Test
  void aKeyIsReplayed() {
    CallOptions key = CallOptions.defaults().withIdempotencyKey("a");
    assertEquals(2, place.handle(2, USER, key).orElseThrow());
    assertTrue(((Result.Success<Integer>) place.handle(2, USER, key)).replayed());
    assertPlacedOnce(2);
  }

  @Test
  void aJoinedCallCommitsWithItsCaller() {
    Result<Integer> result = QuarkusTransaction.requiringNew().call(() -> place.handle(3, USER));
    assertTrue(((Result.Success<Integer>) result).provisional());
    assertPlacedOnce(3);
  }

  @Test
  void aJoinedCallRollsBackWithItsCaller() {
    QuarkusTransaction.begin();
    purchases.add(4);
    Result<Integer> result = place.handle(5, USER);
    QuarkusTransaction.rollback();
    assertTrue(result.isSuccess());
    assertAbsent(4);
    assertAbsent(5);
  }

  @Test
  void aRegistryWithoutJtaTransactionsIsRefused() {
    assertThrows(MisuseException.class, () -> Registry.builder().dataSource(pool).build());
  }

  private void assertPlacedOnce(int id) {
    assertTrue(purchases.has(id));
    assertEquals(1, announcements(id));
  }

  private void assertAbsent(int id) {
    assertFalse(purchases.has(id));
    assertEquals(0, announcements(id));
  }

  private int announcements(int id) {
    assertTrue(registry.awaitHooks(Duration.ofSeconds(10)));
    return Collections.frequency(announcer.announced, id);
  }
}
