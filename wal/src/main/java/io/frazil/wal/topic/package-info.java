/**
 * Topics, their partitions' offsets, and the holds that keep records until the table has them.
 * Start at {@link io.frazil.wal.topic.Topics}. A topic is its id: a name can be used again.
 */
package io.frazil.wal.topic;
