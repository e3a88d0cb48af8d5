package io.frazil.wal.store;

import java.time.Instant;

/** An entry of a listing. {@code modified} is by the store's clock. */
public record StoredObject(String key, long size, Instant modified) {}
