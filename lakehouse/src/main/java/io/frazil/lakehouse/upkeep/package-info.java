/**
 * Keeps a table's metadata small: by the history that a catalog is told to keep, and failing that
 * by committing less often. Start at {@link io.frazil.lakehouse.upkeep.MetadataWatch}.
 */
package io.frazil.lakehouse.upkeep;
