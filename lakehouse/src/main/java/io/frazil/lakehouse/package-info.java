/**
 * Turns the log into Iceberg tables. Start at {@link Lakehouse}. A record goes through {@code
 * plan}, {@code stage} (which calls {@code convert}), {@code commit} and, if it is one, {@code
 * deadletter}; {@code pipeline} decides when.
 */
package io.frazil.lakehouse;
