package io.frazil.wal.append;

import io.frazil.wal.sequence.BatchFacts;
import io.frazil.wal.topic.PartitionId;
import io.frazil.wal.transaction.Claim;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A batch on its way into the log.
 *
 * @param batch borrowed until {@code result} completes
 * @param ticket its place among the appends of its stream
 */
record PendingAppend(
    AppendStream stream,
    long ticket,
    PartitionId partition,
    ByteBuffer batch,
    BatchFacts facts,
    Optional<Claim> claim,
    CompletableFuture<AppendResult> result) {}
