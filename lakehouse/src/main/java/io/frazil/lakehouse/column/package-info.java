/**
 * Buffers rows of any Iceberg schema by column, whatever format they were decoded from. Decoders
 * start at {@link RowBuffer}; file writers read it back through {@link ValueReader}.
 *
 * <p>A column stores only the values that it was given, and which struct or list element owns each.
 * So fields may come in any order, and a null costs nothing until it is written to a file.
 */
package io.frazil.lakehouse.column;
