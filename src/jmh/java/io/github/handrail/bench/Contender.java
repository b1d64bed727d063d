package io.github.handrail.bench;

import java.util.List;

/** One way to run a rig's work with a scope check, telemetry, a transaction and a hook. */
interface Contender extends AutoCloseable {
  String HANDRAIL = "Handrail";
  String HAND_WRITTEN = "hand-written";
  String PIPELINR = "PipelinR";
  String LEAN_SPRING = "lean-Spring";
  String LEAN_AXON = "lean-Axon";
  String ANNOTATED_SPRING = "annotated-Spring";
  List<String> ALL =
      List.of(HANDRAIL, HAND_WRITTEN, PIPELINR, LEAN_SPRING, LEAN_AXON, ANNOTATED_SPRING);

  /** Makes one call and returns its output. Anything but a success throws. */
  String call(String input) throws Exception;

  @Override
  void close();

  static Contender create(String name, Rig rig) {
    return switch (name) {
      case HANDRAIL -> new WithHandrail(rig);
      case HAND_WRITTEN -> new HandWritten(rig);
      case PIPELINR -> new WithPipelinr(rig);
      case LEAN_SPRING -> new WithLeanSpring(rig);
      case LEAN_AXON -> new WithLeanAxon(rig);
      case ANNOTATED_SPRING -> new WithAnnotatedSpring(rig);
      default -> throw new IllegalArgumentException(name + " is not one of " + ALL);
    };
  }

  /** A contender that leaves the telemetry to {@link Chores}. */
  abstract class Peer implements Contender {
    final Rig rig;
    final Chores chores;

    Peer(Rig rig) {
      this.rig = rig;
      chores = new Chores(rig);
    }

    @Override
    public void close() {
      chores.close();
    }
  }
}
