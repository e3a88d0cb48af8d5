package io.frazil.catalog.localio;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** A file that keeps its location as given, since that text goes into table metadata. */
record LocalFile(String location, Path path) implements InputFile, OutputFile {
  @Override
  public long getLength() {
    try {
      return Files.size(path);
    } catch (NoSuchFileException e) {
      throw new NotFoundException(e, "File does not exist: %s", location);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + location + ": " + e, e);
    }
  }

  @Override
  public SeekableInputStream newStream() {
    try {
      return org.apache.iceberg.Files.localInput(path.toFile()).newStream();
    } catch (NotFoundException e) {
      // Iceberg says the same when access is denied or descriptors have run out.
      if (Files.notExists(path)) {
        throw new NotFoundException(e, "Failed to open input stream for file: %s", location);
      }
      throw new UncheckedIOException(
          "Cannot read " + location + ": " + e.getCause(), new IOException(e));
    }
  }

  @Override
  public boolean exists() {
    return Files.exists(path);
  }

  @Override
  public PositionOutputStream create() {
    if (exists()) {
      throw new AlreadyExistsException("File already exists: %s", location);
    }
    return open(WRITE, CREATE_NEW);
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return open(WRITE, CREATE, TRUNCATE_EXISTING);
  }

  @Override
  public InputFile toInputFile() {
    return this;
  }

  @Override
  public String toString() {
    return location;
  }

  private PositionOutputStream open(OpenOption... options) {
    try {
      return SyncingOutputStream.open(path, options);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + location + ": " + e, e);
    }
  }
}
