package io.github.handrail.tutorial;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.handrail.testing.TestRegistry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BankTest {
  @Test
  void mailsOnlyForAWithdrawalThatCommitted() throws SQLException {
    var pool = Bank.openDatabase("test");
    List<String> mails = new ArrayList<>();
    try (TestRegistry test = TestRegistry.create(builder -> builder.dataSource(pool))) {
      test.register(new Bank.OpenAccount()).handleOrThrow("a1", Bank.TELLER);
      test.register(new Bank.Deposit()).handleOrThrow(new Bank.Amount("a1", 50), Bank.TELLER);
      var withdraw = test.register(new Bank.WithdrawAndNotify(mails::add));

      var tooMuch = withdraw.handle(new Bank.Amount("a1", 80), Bank.TELLER);
      var fine = withdraw.handle(new Bank.Amount("a1", 20), Bank.TELLER);

      assertEquals("400 NO_FUNDS", Bank.describe(tooMuch));
      assertEquals("balance 30", Bank.describe(fine));
      assertEquals(List.of(), mails); // The hook is held.
      test.runHooks();
      assertEquals(List.of("Mail: a1 has 30 left"), mails);
    } finally {
      pool.dispose();
    }
  }
}
