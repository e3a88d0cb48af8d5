/**
 * Stands in for {@code __consumer_offsets} with tables of the metadata database. Start at {@link
 * io.frazil.broker.group.store.GroupLog}. Whenever memory and database might differ, the {@link
 * io.frazil.broker.group.store.Tenure} ends, and the shard is loaded again.
 */
package io.frazil.broker.group.store;
