package io.github.handrail.example;

import io.github.handrail.BaseHandler;
import io.github.handrail.HandlerContext;
import io.github.handrail.HandlerOptions;
import io.github.handrail.Receipt;
import io.github.handrail.Registry;
import io.github.handrail.RequestContext;
import io.github.handrail.Result;
import io.github.handrail.ScopeRequirement;
import java.sql.SQLException;
import org.h2.jdbcx.JdbcConnectionPool;

public class QuickStart {
  static class SignUp extends BaseHandler<String, Void> {
    @Override
    protected HandlerOptions defaultOptions() {
      return HandlerOptions.mutation().withScopes(ScopeRequirement.anyOf("users.write"));
    }

    @Override
    protected Result<Void> execute(String name, HandlerContext ctx) throws SQLException {
      ctx.queueWrite("insert into users values (?)", name);
      return Result.ok(); // commits; a failure or a throw rolls back
    }

    @Override
    protected void afterCommit(Receipt<String, Void> receipt, HandlerContext ctx) {
      System.out.println("Welcome, " + receipt.input()); // once, on another thread
    }
  }

  public static void main(String[] args) {
    var url = "jdbc:h2:mem:app;INIT=create table if not exists users (name varchar primary key)";
    var pool = JdbcConnectionPool.create(url, "", "");
    try (Registry registry = Registry.builder().dataSource(pool).build()) {
      SignUp signUp = registry.register(new SignUp());
      var admin = RequestContext.builder().userId("u1").scopes("users.write").build();
      System.out.println(signUp.handle("ada", RequestContext.anonymous()).status()); // FORBIDDEN
      System.out.println(signUp.handle("ada", admin).status()); // OK
      System.out.println(signUp.handle("ada", admin).status()); // CONFLICT
    }
  }
}
