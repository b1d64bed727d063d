package orders;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands for a message broker. */
@Singleton
public class Announcer {
  final List<Integer> announced = new CopyOnWriteArrayList<>();
}
