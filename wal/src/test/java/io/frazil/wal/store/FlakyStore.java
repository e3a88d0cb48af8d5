package io.frazil.wal.store;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A directory store that calls a hook around each request, so that a test can fail or count it. */
public final class FlakyStore implements ObjectStore {
  /** The moments at which the hook is called. */
  public enum Step {
    READ,
    WRITE,
    WRITTEN,
    DELETE,
    DELETED,
    LIST
  }

  private final ObjectStore store;
  private volatile BiConsumer<Step, String> hook = (step, key) -> {};

  public FlakyStore(Path directory) {
    store = ObjectStores.open(StoreConfig.directory(directory));
  }

  public void onEachStep(BiConsumer<Step, String> newHook) {
    hook = newHook;
  }

  public void fail(Step... steps) {
    onEachStep(
        (step, key) -> {
          if (List.of(steps).contains(step)) {
            throw new ObjectStoreException("The store is down.");
          }
        });
  }

  public void recover() {
    fail();
  }

  public List<String> keys(String prefix) {
    try (Stream<StoredObject> objects = store.list(prefix)) {
      return objects.map(StoredObject::key).toList();
    }
  }

  @Override
  public void put(String key, ByteBuffer... parts) {
    hook.accept(Step.WRITE, key);
    store.put(key, parts);
    hook.accept(Step.WRITTEN, key);
  }

  @Override
  public ObjectUpload upload(String key) {
    hook.accept(Step.WRITE, key);
    ObjectUpload upload = store.upload(key);
    return new ObjectUpload() {
      @Override
      public void write(ByteBuffer bytes) {
        upload.write(bytes);
      }

      @Override
      public void complete() {
        upload.complete();
        hook.accept(Step.WRITTEN, key);
      }

      @Override
      public void close() {
        upload.close();
      }
    };
  }

  @Override
  public ByteBuffer get(String key, long position, int length) {
    hook.accept(Step.READ, key);
    return store.get(key, position, length);
  }

  @Override
  public Optional<ByteBuffer> getAll(String key) {
    hook.accept(Step.READ, key);
    return store.getAll(key);
  }

  @Override
  public Set<String> delete(Collection<String> keys) {
    return keys.stream().filter(key -> !tryDelete(key)).collect(Collectors.toSet());
  }

  private boolean tryDelete(String key) {
    try {
      hook.accept(Step.DELETE, key);
      store.delete(List.of(key));
      hook.accept(Step.DELETED, key);
      return true;
    } catch (ObjectStoreException e) {
      return false;
    }
  }

  @Override
  public Stream<StoredObject> list(String prefix) {
    hook.accept(Step.LIST, prefix);
    return store.list(prefix);
  }

  @Override
  public void discardUnfinishedUploads(Instant cutoff) {
    store.discardUnfinishedUploads(cutoff);
  }

  @Override
  public void close() {}
}
