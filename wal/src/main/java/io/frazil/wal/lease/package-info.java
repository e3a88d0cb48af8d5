/**
 * One owner at a time for a named piece of work. Start at {@link io.frazil.wal.lease.Leases}. An
 * owner may have lost its lease without knowing, so each of its writes checks the lease.
 */
package io.frazil.wal.lease;
