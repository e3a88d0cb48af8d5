/**
 * Decodes JSON objects into columns with Jackson's streaming parser. Start at {@link JsonDecoder},
 * which compiles a schema into a tree of slots, one for each column.
 */
package io.frazil.lakehouse.decode.json;
