package io.frazil.wal.transaction;

/**
 * What a produce request says of the transaction that its batches belong to.
 *
 * @param enlists whether a batch adds its partition to the transaction, as in protocol version 2
 */
public record Claim(String transactionalId, boolean enlists) {}
