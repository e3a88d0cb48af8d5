/**
 * Turns buffered rows into the Parquet data files of a table. Start at {@link DataFileWriter}.
 *
 * <p>Pages are encoded and compressed here, a column at a time; parquet-java frames them and writes
 * the footer. They are v1 pages in the plain, dictionary and run-length encodings alone, because
 * the vectorised readers of many Spark installations refuse the delta encodings.
 */
package io.frazil.lakehouse.parquet;
