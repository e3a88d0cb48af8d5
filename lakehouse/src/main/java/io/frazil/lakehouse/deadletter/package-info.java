/** Delivers the dead letters that table commits owe. Start at {@link DeadLetterCommitter}. */
package io.frazil.lakehouse.deadletter;
