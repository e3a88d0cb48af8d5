/**
 * How far a table has read its topic, as the table itself records it. Start at {@link Progress}.
 */
package io.frazil.lakehouse.progress;
