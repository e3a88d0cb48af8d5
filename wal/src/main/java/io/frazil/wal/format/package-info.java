/**
 * The bytes of WAL objects and segments: a header, blocks of record batches, and a checksummed
 * footer that indexes the blocks. Start at {@link io.frazil.wal.format.Footer}; docs/formats.md has
 * the layout.
 */
package io.frazil.wal.format;
