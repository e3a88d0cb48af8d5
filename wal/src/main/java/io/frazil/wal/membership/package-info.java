/**
 * Which brokers are alive. Start at {@link io.frazil.wal.membership.Membership}.
 *
 * <p>No clock takes part. A broker is a member while its row exists, and its writes lock that row,
 * so an eviction comes wholly before a write, which is then refused, or wholly after it.
 */
package io.frazil.wal.membership;
