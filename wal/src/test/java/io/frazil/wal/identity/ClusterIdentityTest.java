package io.frazil.wal.identity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.frazil.testkit.ManualClock;
import io.frazil.wal.db.Database;
import io.frazil.wal.db.DatabaseKind;
import io.frazil.wal.store.FlakyStore;
import io.frazil.wal.store.FlakyStore.Step;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(DatabaseKind.class)
class ClusterIdentityTest {
  @Parameter DatabaseKind kind;
  @TempDir Path directory;
  private final ManualClock clock = new ManualClock();
  private Database database;
  private FlakyStore store;
  private ClusterIdentity identity;

  @BeforeEach
  void open() {
    database = kind.openNew(directory);
    store = new FlakyStore(directory.resolve("store"));
    identity = start();
  }

  @AfterEach
  void close() {
    database.close();
  }

  @Test
  void checkpointsCommitsAndLeavesTheStoreAloneWhenIdle() {
    ClusterIdentity other = start();
    commit(identity, 1);
    commit(other, 2);
    commit(identity, 1);
    checkpoint();
    assertThat(stored()).isEqualTo(new Checkpoint(other.clusterId(), 3));

    List<Step> requests = new ArrayList<>();
    store.onEachStep((step, key) -> requests.add(step));
    checkpoint();
    identity.close();

    assertThat(requests).isEmpty();
    assertThat(start().problem()).isEmpty();
  }

  @Test
  void aDatabaseFromABackupIsRefusedAtStart() {
    commit(identity, 1);
    commit(identity, 1);
    identity.close();
    execute("UPDATE commit_counts SET commits = 1");

    assertStopped(start(), "is behind: it has 1 commits, and the cluster had reached 2");
    assertThat(stored().commits()).isEqualTo(2);
  }

  @Test
  void aFailoverThatLosesOneCommitIsCaughtByTheNextAndByLaterStarts() {
    commit(identity, 1);
    commit(identity, 1);
    execute("UPDATE commit_counts SET commits = 1");

    assertStopped(identity, "is behind");
    identity.runOnce();
    assertStopped(start(), "is behind");

    execute("UPDATE commit_counts SET commits = 2");
    identity.runOnce();
    commit(identity, 1);
  }

  @Test
  void aCommitThatRolledBackIsNotMissed() {
    assertThatThrownBy(
            () ->
                database.useWrite(
                    handle -> {
                      identity.countCommit(handle, 1);
                      throw new IllegalStateException("refused");
                    }))
        .hasMessage("refused");

    commit(identity, 1);
    identity.close();
    assertThat(stored().commits()).isOne();
  }

  @Test
  void aNewOrForeignDatabaseCannotTakeOverTheStore() {
    execute("DELETE FROM cluster_identity");
    ClusterIdentity stranger = start();

    assertStopped(identity, "emptied or replaced");
    assertStopped(stranger, "is empty, but the store belongs to cluster " + identity.clusterId());
    execute("INSERT INTO commit_counts VALUES (1, 5)");
    stranger.runOnce();
    assertStopped(stranger, "database belongs to cluster " + stranger.clusterId());
    assertThat(stored().clusterId()).isEqualTo(identity.clusterId());
  }

  @Test
  void aStoreWithoutACheckpointIsTakenOnlyIfNeitherSideHasData() {
    store = new FlakyStore(directory.resolve("occupied"));
    store.put("objects/1", UTF_8.encode("records"));
    assertStopped(start(), "already holds wal/objects/1");

    commit(identity, 1);
    store = new FlakyStore(directory.resolve("empty"));
    assertStopped(start(), "the store is empty");
    assertThat(store.keys("")).isEmpty();
  }

  @Test
  void aDamagedCheckpointIsNotOverwritten() {
    store.put(Checkpoint.KEY, UTF_8.encode("version=2\n"));

    assertStopped(start(), "damaged, or a newer Frazil wrote it");
  }

  @Test
  void aStoreThatIsDownStopsANewBrokerUntilItIsBackButNotARunningOne() {
    commit(identity, 1);
    store.fail(Step.values());
    ClusterIdentity starting = start();
    checkpoint();

    assertStopped(starting, "The store is down");
    assertThat(identity.problem()).isEmpty();

    store.recover();
    starting.runOnce();
    commit(starting, 2);
  }

  @Test
  void theStoreIsAskedAgainAfterTheDatabaseWasOutOfReach() {
    execute("ALTER TABLE cluster_identity RENAME TO away");
    identity.runOnce();
    assertStopped(identity, "cannot be checked");

    // Meanwhile other brokers made commits that the database, once back, does not have.
    store.put(Checkpoint.KEY, new Checkpoint(identity.clusterId(), 9).toBytes());
    execute("ALTER TABLE away RENAME TO cluster_identity");
    identity.runOnce();

    assertStopped(identity, "had reached 9");
  }

  private ClusterIdentity start() {
    return ClusterIdentity.open(database, store, clock);
  }

  private void checkpoint() {
    clock.advance(ClusterIdentity.CHECKPOINT_INTERVAL);
    identity.runOnce();
  }

  private Checkpoint stored() {
    return Checkpoint.parse(store.getAll(Checkpoint.KEY).orElseThrow());
  }

  private void commit(ClusterIdentity broker, int brokerId) {
    database.useWrite(handle -> broker.countCommit(handle, brokerId));
  }

  private void execute(String sql) {
    database.useWrite(handle -> handle.execute(sql));
  }

  private void assertStopped(ClusterIdentity broker, String reason) {
    assertThatThrownBy(() -> commit(broker, 1))
        .isInstanceOf(IdentityException.class)
        .hasMessageContaining(reason);
    assertThatThrownBy(() -> database.useWrite(broker::check)).hasMessageContaining(reason);
    assertThat(broker.problem().orElseThrow()).contains(reason);
  }
}
