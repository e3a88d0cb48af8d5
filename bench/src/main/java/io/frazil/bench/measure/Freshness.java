package io.frazil.bench.measure;

import java.time.Duration;

/**
 * Times from a record's send until a reader of the catalog sees it.
 *
 * @param firstOnColdBroker the first record that the broker ever got, to a new topic
 * @param firstOfNewTopic the same on a warm broker
 * @param firstOfIdleTopic a record for a table that has been quiet
 * @param median under a steady load
 * @param p99 under a steady load
 */
public record Freshness(
    Duration firstOnColdBroker,
    Duration firstOfNewTopic,
    Duration firstOfIdleTopic,
    Duration median,
    Duration p99) {}
