/**
 * What the decoders of all formats share. A {@link ValueDecoder} is compiled for one schema, writes
 * what fits straight into columns, hands what does not to {@link Rescued}, and refuses a record
 * with {@link UndecodableException}.
 */
package io.frazil.lakehouse.decode;
