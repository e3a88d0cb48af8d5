package io.frazil.wal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryStoreTest extends ObjectStoreContract {
  @TempDir Path directory;

  @Override
  StoreConfig newStorage() {
    return StoreConfig.directory(directory.resolve("not made yet"));
  }

  @Test
  void reportsTheKeysThatItCouldNotDelete() {
    store.put("full/a", bytes("x"));
    store.put("b", bytes("x"));

    assertThat(store.delete(List.of("full", "b"))).containsExactly("full");
    assertThat(listing("")).containsExactly("full/a 1");
  }

  @Test
  void aFailedPutLeavesNoTemporaryFile() {
    store.put("file", bytes("x"));

    assertThatThrownBy(() -> store.put("file/below", bytes("x")))
        .isInstanceOf(ObjectStoreException.class)
        .hasMessageContaining("file/below");
    assertThat(directory.resolve("not made yet/wal/.incoming")).isEmptyDirectory();
  }

  @Test
  void refusesKeysOutsideItsDirectory() {
    assertThatThrownBy(() -> store.put("../tables/a", bytes("x")))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
