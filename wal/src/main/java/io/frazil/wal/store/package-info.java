/**
 * Durable, immutable objects in a directory or an S3 bucket. Start at {@link
 * io.frazil.wal.store.ObjectStore}. An object is visible whole or not at all.
 */
package io.frazil.wal.store;
