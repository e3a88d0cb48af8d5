package io.frazil.wal.append;

import java.time.Duration;

/**
 * How appends become uploads.
 *
 * @param remoteStore whether uploads are slow and billed, as on S3
 * @param deadline how long after its arrival a batch may still be committed
 */
public record AppendConfig(
    boolean remoteStore, int putsPerSecond, int maxObjectBytes, Duration deadline) {}
