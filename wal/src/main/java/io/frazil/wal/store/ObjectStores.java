package io.frazil.wal.store;

import java.nio.file.Path;

/** Opens the store that the settings name. */
public final class ObjectStores {
  public static final String LOG_FOLDER = "wal";

  /** An upload of more than this many bytes goes to S3 in parts. */
  public static final int PART_BYTES = S3Upload.PART_BYTES;

  private ObjectStores() {}

  /** The store of the log, under {@code storage.url}/wal. Sends no request to S3. */
  public static ObjectStore open(StoreConfig config) {
    return open(config, LOG_FOLDER);
  }

  /** A store under another folder of {@code storage.url}. */
  public static ObjectStore open(StoreConfig config, String folder) {
    return config.isS3()
        ? S3Store.open(config, folder)
        : new DirectoryStore(Path.of(config.url()).resolve(folder));
  }
}
