package io.frazil.bench.measure;

import java.time.Duration;
import java.util.List;

/**
 * What one system spent on the measured records.
 *
 * @param cpu of all servers, from the first send until the last row was committed
 * @param cpuWithAftermath the same, until the work that they had put off was done too
 * @param peakResidentBytes the sum of each server's peak over its whole life
 */
public record Cost(
    long records,
    long valueBytes,
    Duration elapsed,
    Duration cpu,
    Duration cpuWithAftermath,
    long parquetBytes,
    long peakResidentBytes,
    List<String> columns) {}
