/**
 * Takes old records and deleted topics out of the index, never past a hold. Start at {@link
 * io.frazil.wal.retention.Retention}. Their bytes stay until merge and clean-up get to them.
 */
package io.frazil.wal.retention;
