package io.frazil.lakehouse.ledger;

import io.frazil.lakehouse.progress.PartitionOffsets;
import io.frazil.lakehouse.progress.Progress;
import io.frazil.lakehouse.progress.StoredJson;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.Uuid;
import org.jdbi.v3.core.Handle;

/** The table commits that were tried for one topic. The table tells which of them landed. */
public final class CommitRows {
  /** What a commit adds to its table. */
  public record Contents(List<String> conversionIds, Tally tally) {
    public static final Contents NONE = new Contents(List.of(), Tally.NONE);
  }

  private final Handle handle;
  private final String topicId;

  CommitRows(Handle handle, Uuid topicId) {
    this.handle = handle;
    this.topicId = topicId.toString();
  }

  public void announce(String commitId, PartitionOffsets to, Contents contents) {
    handle.execute(
        "INSERT INTO table_commits (topic_id, commit_id, to_offsets, contents)"
            + " VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        topicId,
        commitId,
        to.toString(),
        StoredJson.write(contents));
  }

  /**
   * Marks the commit that made {@code progress}, and forgets its rivals, which main has left
   * behind.
   *
   * @return its contents, or none if it was not announced here
   */
  public Contents land(Progress progress) {
    Contents contents =
        handle
            .select(
                """
                UPDATE table_commits SET sequence_number = ?
                WHERE topic_id = ? AND commit_id = ? AND sequence_number IS NULL
                RETURNING contents\
                """,
                progress.sequenceNumber(),
                topicId,
                progress.commitId())
            .mapTo(String.class)
            .findOne()
            .map(json -> StoredJson.read(json, Contents.class))
            .orElse(Contents.NONE);
    handle.execute(
        "DELETE FROM table_commits WHERE topic_id = ? AND sequence_number IS NULL", topicId);
    return contents;
  }

  public Optional<PartitionOffsets> offsetsAfter(String commitId) {
    return handle
        .select(
            "SELECT to_offsets FROM table_commits WHERE topic_id = ? AND commit_id = ?",
            topicId,
            commitId)
        .mapTo(String.class)
        .findOne()
        .map(PartitionOffsets::parse);
  }

  /** Forgets the landed commits that are older than every snapshot of the table. */
  public void forgetBefore(long sequenceNumber) {
    handle.execute(
        "DELETE FROM table_commits WHERE topic_id = ? AND sequence_number < ?",
        topicId,
        sequenceNumber);
  }

  public void clear() {
    handle.execute("DELETE FROM table_commits WHERE topic_id = ?", topicId);
  }
}
