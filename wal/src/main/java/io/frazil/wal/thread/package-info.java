/** Named threads for background work, which end together. */
package io.frazil.wal.thread;
