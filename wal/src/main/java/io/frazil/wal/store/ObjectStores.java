package io.frazil.wal.store;

import java.nio.file.Path;

/** Opens the store that the settings name. */
public final class ObjectStores {
  private static final String LOG_FOLDER = "wal";

  private ObjectStores() {}

  /** The store of the log, under {@code storage.url}/wal. Sends no request to S3. */
  public static ObjectStore open(StoreConfig config) {
    return config.isS3()
        ? S3Store.open(config, LOG_FOLDER)
        : new DirectoryStore(Path.of(config.url()).resolve(LOG_FOLDER));
  }
}
