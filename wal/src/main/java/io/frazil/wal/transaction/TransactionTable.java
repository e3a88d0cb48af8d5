package io.frazil.wal.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.wal.db.Database;
import io.frazil.wal.db.PaddedRows;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;

/** The SQL of transactional ids. Lock an id before any partition. */
record TransactionTable(Database database) {
  private static final String SELECT =
      """
      SELECT transactional_id, producer_id, epoch, previous_producer_id, previous_epoch,
        timeout_ms, state, started_at, updated_at
      FROM transactions
      """;

  Optional<Transaction> find(Handle handle, String id) {
    return withId(handle, id, "");
  }

  Optional<Transaction> lock(Handle transaction, String id) {
    return withId(transaction, id, database.forUpdate());
  }

  /** Locks the id, and throws Kafka's error unless the caller is its current producer. */
  Transaction lockFor(Handle transaction, String id, ProducerEpoch caller) {
    Transaction found =
        lock(transaction, id).orElseThrow(() -> Transaction.unknown(caller.producerId()));
    found.require(caller);
    return found;
  }

  /** As {@link #lockFor}, and opens a transaction if none is open. */
  void lockAndOpen(Handle transaction, String id, ProducerEpoch caller, long now) {
    Transaction found = lockFor(transaction, id, caller);
    if (!found.isOpen()) {
      update(transaction, found.open(now));
    }
  }

  /** Locks the ids that these producers have, in an order that cannot deadlock. */
  List<Transaction> lockProducers(Handle transaction, List<long[]> producerIds) {
    return PaddedRows.select(
            transaction,
            SELECT + "WHERE producer_id IN (%s) ORDER BY id_hash" + database.forUpdate(),
            producerIds)
        .map(TransactionTable::fromRow)
        .list();
  }

  List<Transaction> matching(Handle handle, Predicate<Transaction> wanted) {
    return handle.select(SELECT).map(TransactionTable::fromRow).filter(wanted).list();
  }

  List<Transaction> overdue(Handle handle, long now) {
    return handle
        .select(SELECT + "WHERE state = 'ONGOING' AND started_at + timeout_ms < ?", now)
        .map(TransactionTable::fromRow)
        .list();
  }

  /** Returns false if the id exists. */
  boolean insert(Handle transaction, Transaction row) {
    return write(
            transaction,
            """
        INSERT INTO transactions (id_hash, transactional_id, producer_id, epoch,
          previous_producer_id, previous_epoch, timeout_ms, state, started_at, updated_at)
        VALUES (:hash, :id, :producer, :epoch, :previous, :previousEpoch, :timeout, :state,
          :started, :updated)
        ON CONFLICT (id_hash) DO NOTHING
        """,
            row)
        == 1;
  }

  void update(Handle transaction, Transaction row) {
    write(
        transaction,
        """
        UPDATE transactions SET producer_id = :producer, epoch = :epoch,
          previous_producer_id = :previous, previous_epoch = :previousEpoch,
          timeout_ms = :timeout, state = :state, started_at = :started, updated_at = :updated
        WHERE id_hash = :hash
        """,
        row);
  }

  /** Removes some of the ids that have been idle since before the cutoff. Returns how many. */
  int removeIdle(Handle transaction, long cutoff, int limit) {
    return transaction.execute(
        """
        DELETE FROM transactions WHERE id_hash IN (SELECT id_hash FROM transactions
          WHERE state <> 'ONGOING' AND updated_at < ? LIMIT %d%s)
        """
            .formatted(limit, database.forUpdateSkipLocked()),
        cutoff);
  }

  private static int write(Handle transaction, String sql, Transaction row) {
    return transaction
        .createUpdate(sql)
        .bind("hash", hash(row.id()))
        .bind("id", row.id().getBytes(UTF_8))
        .bind("producer", row.producer().producerId())
        .bind("epoch", (int) row.producer().epoch())
        .bind("previous", row.previous().producerId())
        .bind("previousEpoch", (int) row.previous().epoch())
        .bind("timeout", row.timeoutMs())
        .bind("state", row.state().name())
        .bind("started", row.startedAt())
        .bind("updated", row.updatedAt())
        .execute();
  }

  private static Optional<Transaction> withId(Handle handle, String id, String lock) {
    return handle
        .select(SELECT + "WHERE id_hash = ?" + lock, hash(id))
        .map(TransactionTable::fromRow)
        .findOne();
  }

  private static String hash(String id) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(id.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java runtime has SHA-256.", e);
    }
  }

  private static Transaction fromRow(ResultSet row, StatementContext context) throws SQLException {
    return new Transaction(
        new String(row.getBytes(1), UTF_8),
        new ProducerEpoch(row.getLong(2), row.getShort(3)),
        new ProducerEpoch(row.getLong(4), row.getShort(5)),
        row.getInt(6),
        TransactionState.valueOf(row.getString(7)),
        row.getLong(8),
        row.getLong(9));
  }
}
