package io.frazil.catalog.localio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFileIOTest {
  @TempDir Path directory;
  private final FileIO io = new LocalFileIO();

  @Test
  void writesIntoNewFoldersAndKeepsTheLocationLiterally() throws IOException {
    String location = LocalFileIO.locationOf(directory) + "/a b/day=1%3A2/f#1";
    byte[] bytes = new byte[700_000];
    new Random(1).nextBytes(bytes);

    try (var out = io.newOutputFile(location).create()) {
      out.write(bytes[0]);
      out.write(bytes, 1, bytes.length - 1);
      assertThat(out.getPos()).isEqualTo(bytes.length);
    }

    assertThat(directory.resolve("a b/day=1%3A2/f#1")).hasBinaryContent(bytes);
    assertThat(io.newInputFile(location).location()).isEqualTo(location).startsWith("file:///");
    assertThat(io.newInputFile(location).getLength()).isEqualTo(bytes.length);
    try (var in = io.newInputFile(location.replace("file:///", "file:/")).newStream()) {
      in.seek(600_000);
      assertThat((byte) in.read()).isEqualTo(bytes[600_000]);
    }
  }

  @Test
  void overwritesOnlyWhenAsked() throws IOException {
    var file = io.newOutputFile(LocalFileIO.locationOf(directory.resolve("f")));
    try (var out = file.create()) {
      out.write(new byte[10]);
    }

    assertThatThrownBy(file::create).isInstanceOf(AlreadyExistsException.class);
    file.createOrOverwrite().close();
    assertThat(file.toInputFile().getLength()).isZero();
  }

  @Test
  void missingFilesAreNotFoundButCanBeDeleted() {
    String location = LocalFileIO.locationOf(directory.resolve("missing"));

    io.deleteFile(location);
    assertThat(io.newInputFile(location).exists()).isFalse();
    assertThatThrownBy(io.newInputFile(location)::getLength).isInstanceOf(NotFoundException.class);
    assertThatThrownBy(io.newInputFile(location)::newStream).isInstanceOf(NotFoundException.class);
  }

  @Test
  void refusesLocationsThatAreNotAbsoluteAndLocal() {
    for (String location : new String[] {"file://host/a", "a/b", "file:a", "s3://bucket/a"}) {
      assertThatThrownBy(() -> io.newInputFile(location)).hasMessageContaining("file:///");
    }
  }
}
