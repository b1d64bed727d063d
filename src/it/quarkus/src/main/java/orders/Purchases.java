package orders;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Transactional;

/** A repository that knows nothing of Handrail. */
@ApplicationScoped
@Transactional
public class Purchases {
  @Inject EntityManager entities;

  public void add(int id) {
    var purchase = new Purchase();
    purchase.id = id;
    entities.persist(purchase);
  }

  public boolean has(int id) {
    return entities.find(Purchase.class, id) != null;
  }
}
