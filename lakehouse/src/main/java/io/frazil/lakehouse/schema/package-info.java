/**
 * The columns of a table: the {@link SystemColumns}, which source key feeds which column, and how
 * columns are added.
 */
package io.frazil.lakehouse.schema;
