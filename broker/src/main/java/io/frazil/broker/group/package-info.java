/**
 * Consumer groups, on Kafka's own coordinator. Start at {@link io.frazil.broker.group.Groups}.
 * Groups are hashed to shards, and a broker serves the shards whose leases it holds.
 */
package io.frazil.broker.group;
