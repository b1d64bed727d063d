package io.github.handrail.spring;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.hibernate.LockMode;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.event.spi.EventSource;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** A Hibernate session as a call found it. */
@SuppressWarnings("ReferenceEquality")
final class SessionSnapshot implements Entities.Snapshot {
  /**
   * One entity.
   *
   * @param values null if the entity is read-only
   * @param loaded Hibernate replaces this array whenever it reads or writes the row
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Known(
      @Nullable Object @Nullable [] values, Object[] loaded, LockMode lock, boolean due) {}

  private final SessionImplementor session;
  private final PersistenceContext context;
  private final boolean query;
  private final FlushedWrites flushed;
  private final long writes;
  private final IdentityHashMap<Object, Known> entities = new IdentityHashMap<>();
  private final IdentityHashMap<Object, List<Object>> changedCollections;
  private final IdentityHashMap<Object, List<Object>> loadedCollections;

  SessionSnapshot(SessionImplementor session, FlushedWrites flushed, boolean query) {
    this.session = session;
    this.query = query;
    this.flushed = flushed;
    context = session.getPersistenceContextInternal();
    writes = flushed.count();
    for (Map.Entry<Object, EntityEntry> each : context.reentrantSafeEntityEntries()) {
      EntityEntry entry = each.getValue();
      Object[] loaded = entry.getLoadedState();
      var values = loaded == null ? null : PropertyValues.copy(each.getKey(), entry, session);
      entities.put(each.getKey(), new Known(values, loaded, entry.getLockMode(), isDue(entry)));
    }
    changedCollections = collections(SessionSnapshot::isChanged, true);
    loadedCollections = collections((collection, entry) -> collection.wasInitialized(), false);
  }

  @Override
  public boolean isUnchanged() {
    return flushed.count() == writes
        && everyEntity(this::isAsItWas)
        && collections(SessionSnapshot::isChanged, true).entrySet().stream()
            .allMatch(each -> each.getValue().equals(changedCollections.get(each.getKey())));
  }

  private boolean isAsItWas(Object entity, EntityEntry entry) {
    Known was = entities.get(entity);
    boolean reread = was == null || was.loaded != entry.getLoadedState();
    var before = was == null || reread ? entry.getLoadedState() : was.values;
    return isDue(entry) == (was != null && was.due)
        && !(reread && entry.getLockMode() == LockMode.WRITE)
        // Such a lock writes the entity's version.
        && !tookLock(entity, entry, LockMode.OPTIMISTIC_FORCE_INCREMENT)
        && !tookLock(entity, entry, LockMode.PESSIMISTIC_FORCE_INCREMENT)
        && (before == null || PropertyValues.areStill(before, entity, entry));
  }

  @Override
  public boolean rewind() {
    if (query) {
      dropNewEntities();
    }
    // The rollback frees a row's lock, which Hibernate would not take again.
    return isUnchanged()
        && entities.keySet().stream().allMatch(context::isEntryFor)
        && everyEntity((entity, entry) -> !locksRow(entry) || hadLock(entity, entry));
  }

  /** If nothing was due when the query began, whatever is due now is the query's. */
  private void dropNewEntities() {
    List<Object> added = new ArrayList<>();
    for (Map.Entry<Object, EntityEntry> each : context.reentrantSafeEntityEntries()) {
      if (!each.getValue().isExistsInDatabase()) {
        added.add(each.getKey());
      }
    }
    if (!added.isEmpty() && entities.values().stream().noneMatch(Known::due)) {
      ((EventSource) session).getActionQueue().clear();
      added.forEach(session::detach);
    }
  }

  /** What the call loaded may show a write that has now been undone. */
  @Override
  public boolean agreesWithDatabase() {
    return collections((collection, entry) -> collection.wasInitialized(), false).keySet().stream()
            .allMatch(loadedCollections::containsKey)
        && everyEntity(
            (entity, entry) -> {
              Known was = entities.get(entity);
              return (was != null && was.loaded == entry.getLoadedState())
                  || matchesItsRow(entity, entry);
            });
  }

  private boolean matchesItsRow(Object entity, EntityEntry entry) {
    EntityPersister persister = entry.getPersister();
    Object[] row = persister.getDatabaseSnapshot(entry.getId(), session);
    return row != null
        && persister.findModified(row, persister.getValues(entity), entity, session) == null;
  }

  /** Tells whether an insert or a delete waits for the next flush. */
  private static boolean isDue(EntityEntry entry) {
    return !entry.isExistsInDatabase() || entry.getStatus() == Status.DELETED;
  }

  private static boolean locksRow(EntityEntry entry) {
    return entry.getLockMode().greaterThan(LockMode.OPTIMISTIC_FORCE_INCREMENT);
  }

  private boolean tookLock(Object entity, EntityEntry entry, LockMode lock) {
    return entry.getLockMode() == lock && !hadLock(entity, entry);
  }

  private boolean hadLock(Object entity, EntityEntry entry) {
    Known was = entities.get(entity);
    return was != null && was.lock == entry.getLockMode();
  }

  private boolean everyEntity(BiPredicate<Object, EntityEntry> test) {
    for (Map.Entry<Object, EntityEntry> each : context.reentrantSafeEntityEntries()) {
      if (!test.test(each.getKey(), each.getValue())) {
        return false;
      }
    }
    return true;
  }

  /** An embeddable element can be changed in place, unknown to its collection. */
  private static boolean isChanged(PersistentCollection<?> collection, CollectionEntry entry) {
    return collection.isDirty()
        || (collection.wasInitialized()
            && entry.getSnapshot() != null
            && entry.getLoadedPersister() != null
            && !collection.equalsSnapshot(entry.getLoadedPersister()));
  }

  private IdentityHashMap<Object, List<Object>> collections(
      BiPredicate<PersistentCollection<?>, CollectionEntry> wanted, boolean withElements) {
    var found = new IdentityHashMap<Object, List<Object>>();
    context.forEachCollectionEntry(
        (collection, entry) -> {
          if (wanted.test(collection, entry)) {
            found.put(collection, withElements ? elements(collection, entry) : List.of());
          }
        },
        true);
    return found;
  }

  private static List<Object> elements(PersistentCollection<?> collection, CollectionEntry entry) {
    Iterator<?> all =
        collection.wasInitialized()
            ? collection.entries(entry.getLoadedPersister())
            : collection.queuedAdditionIterator();
    List<Object> elements = new ArrayList<>();
    all.forEachRemaining(elements::add);
    return elements;
  }
}
