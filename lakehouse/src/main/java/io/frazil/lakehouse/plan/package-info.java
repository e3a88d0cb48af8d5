/** Cuts a backlog into ranges that brokers convert on their own. Start at {@link RangePlanner}. */
package io.frazil.lakehouse.plan;
