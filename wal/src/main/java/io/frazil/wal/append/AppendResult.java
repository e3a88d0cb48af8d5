package io.frazil.wal.append;

/** Where a batch is in the log, and where its partition starts. */
public record AppendResult(long baseOffset, long logStartOffset) {}
