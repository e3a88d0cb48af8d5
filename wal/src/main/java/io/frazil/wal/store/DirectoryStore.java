package io.frazil.wal.store;

import static io.frazil.wal.store.ObjectStoreException.cannot;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Objects as files. Each is written under {@code .incoming}, synced, renamed into place, and then
 * its directory is synced, so that it survives a power cut whole. Brokers may share the directory.
 */
final class DirectoryStore implements ObjectStore {
  private static final Logger LOG = LoggerFactory.getLogger(DirectoryStore.class);

  /** The JDK reads through a direct buffer as large as the request, and keeps it per thread. */
  private static final int READ_BYTES = 256 * 1024;

  private final Path root;
  private final Path incoming;
  private final Set<Path> durableDirectories = ConcurrentHashMap.newKeySet();

  DirectoryStore(Path directory) {
    root = directory.toAbsolutePath().normalize();
    incoming = root.resolve(".incoming");
    try {
      createDurably(incoming);
    } catch (IOException e) {
      throw cannot("create the storage directory", root, e);
    }
  }

  @Override
  public void put(String key, ByteBuffer... parts) {
    try (ObjectUpload upload = upload(key)) {
      for (ByteBuffer part : parts) {
        upload.write(part);
      }
      upload.complete();
    }
  }

  @Override
  public ObjectUpload upload(String key) {
    Path target = fileOf(key);
    Path temporary = incoming.resolve(UUID.randomUUID().toString());
    return new FileUpload(temporary, target, () -> publish(temporary, target));
  }

  private void publish(Path temporary, Path target) throws IOException {
    Path directory = target.resolveSibling("").normalize();
    if (!durableDirectories.contains(directory)) {
      createDurably(directory);
      durableDirectories.add(directory);
    }
    Files.move(temporary, target, ATOMIC_MOVE);
    sync(directory);
  }

  /** Syncs the parent even if the directory exists: whoever made it may not have got that far. */
  private void createDurably(Path directory) throws IOException {
    Path parent = directory.getParent();
    if (parent == null) {
      return;
    }
    if (parent.startsWith(root) || !Files.isDirectory(parent)) {
      createDurably(parent);
    }
    Files.createDirectories(directory);
    sync(parent);
  }

  private static void sync(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory)) {
      channel.force(true);
    }
  }

  @Override
  public ByteBuffer get(String key, long position, int length) {
    Path file = fileOf(key);
    try (FileChannel channel = FileChannel.open(file)) {
      ByteBuffer bytes = ByteBuffer.allocate(length);
      while (bytes.position() < length) {
        bytes.limit(bytes.position() + Math.min(READ_BYTES, length - bytes.position()));
        if (channel.read(bytes, position + bytes.position()) < 0) {
          throw new ObjectTruncatedException(file.toString(), position, length);
        }
      }
      return bytes.flip();
    } catch (NoSuchFileException e) {
      throw new ObjectNotFoundException(file.toString(), e);
    } catch (IOException e) {
      throw cannot("read", file, e);
    }
  }

  @Override
  public Optional<ByteBuffer> getAll(String key) {
    Path file = fileOf(key);
    try {
      return Optional.of(ByteBuffer.wrap(Files.readAllBytes(file)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw cannot("read", file, e);
    }
  }

  @Override
  public Set<String> delete(Collection<String> keys) {
    Set<String> failed = new HashSet<>();
    for (String key : keys) {
      try {
        Files.deleteIfExists(fileOf(key));
      } catch (IOException e) {
        if (failed.isEmpty()) {
          LOG.warn("Cannot delete {}: {}", fileOf(key), e.toString());
        }
        failed.add(key);
      }
    }
    return failed;
  }

  @Override
  public Stream<StoredObject> list(String prefix) {
    return filesUnder(fileOf(prefix));
  }

  /** Unlike {@link Files#walk}, this survives files that are deleted under it. */
  @SuppressWarnings("StreamResourceLeak") // Closing the returned stream closes the listing.
  private Stream<StoredObject> filesUnder(Path path) {
    try {
      BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
      if (attributes.isDirectory()) {
        return Files.list(path).filter(child -> !child.equals(incoming)).flatMap(this::filesUnder);
      }
      String key = root.relativize(path).toString();
      return Stream.of(
          new StoredObject(key, attributes.size(), attributes.lastModifiedTime().toInstant()));
    } catch (NoSuchFileException e) {
      return Stream.empty();
    } catch (IOException e) {
      throw cannot("list", path, e);
    }
  }

  @Override
  public void discardUnfinishedUploads(Instant cutoff) {
    try (Stream<StoredObject> files = filesUnder(incoming)) {
      delete(
          files.filter(file -> file.modified().isBefore(cutoff)).map(StoredObject::key).toList());
    }
  }

  private Path fileOf(String key) {
    Path file = root.resolve(key).normalize();
    if (!file.startsWith(root)) {
      throw new IllegalArgumentException("The key %s leads out of %s.".formatted(key, root));
    }
    return file;
  }

  @Override
  public void close() {}

  @Override
  public String toString() {
    return root.toString();
  }
}
