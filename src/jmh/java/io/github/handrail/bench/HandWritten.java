package io.github.handrail.bench;

/** The floor: no result type, nesting, deadline or connection guard. */
final class HandWritten extends Contender.Peer {
  HandWritten(Rig rig) {
    super(rig);
  }

  @Override
  public String call(String input) throws Exception {
    return call(rig.work(), input);
  }

  String call(Rig.Work work, String input) throws Exception {
    chores.checkScope();
    return chores.observe(
        () -> {
          String output;
          try (var transaction = new JdbcTransaction(rig.dataSource())) {
            output = work.run(transaction.connection, input);
            transaction.commit();
          }
          chores.startHook(input);
          return output;
        });
  }
}
