package io.github.handrail.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Options;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.ExecutorType;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.apache.ibatis.transaction.managed.ManagedTransactionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MyBatisTest extends DataAccessRecipe {
  interface Users {
    @Insert("insert into users (name) values (#{name})")
    void add(String name);

    @Insert("insert into users (name) values (#{name})")
    @Options(useGeneratedKeys = true, keyProperty = "id", keyColumn = "id")
    void addAndSetId(Map<String, Object> user);

    @Select("select name from users order by name")
    List<String> names();
  }

  private SqlSessionFactory sessions;

  @BeforeEach
  void configure() {
    use(new Environment("app", new ManagedTransactionFactory(), dataSource));
  }

  private void use(Environment environment) {
    sessions = new SqlSessionFactoryBuilder().build(new Configuration(environment));
    sessions.getConfiguration().addMapper(Users.class);
  }

  @Override
  long insert(String name) {
    Map<String, Object> user = new HashMap<>(Map.of("name", name));
    try (SqlSession session = sessions.openSession()) {
      session.getMapper(Users.class).addAndSetId(user);
    }
    return ((Number) user.get("id")).longValue();
  }

  @Override
  void insertAsBatch(List<String> names) {
    try (SqlSession session = sessions.openSession(ExecutorType.BATCH)) {
      names.forEach(session.getMapper(Users.class)::add);
      session.commit(); // Only sends the batch, which closing would discard.
    }
  }

  @Override
  List<String> names() {
    try (SqlSession session = sessions.openSession()) {
      return session.getMapper(Users.class).names();
    }
  }

  @Test
  void theManagedFactoryIgnoresARollback() {
    call(
        (none, ctx) -> {
          try (SqlSession session = sessions.openSession()) {
            session.getMapper(Users.class).add("ada");
            session.rollback();
          }
          return Result.ok();
        });

    assertThat(committed()).containsExactly("ada");
  }

  @Test
  void theJdbcFactoryFailsTheCallEvenWhereMyBatisSwallowsTheRefusal() {
    use(new Environment("app", new JdbcTransactionFactory(), dataSource));

    assertRefused(() -> insertAsBatch(List.of("ada")));
    assertRefused(() -> insert("ada"));
  }
}
