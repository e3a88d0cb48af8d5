/**
 * The Iceberg catalog that holds the tables: any REST catalog, or the built-in one. Start at {@link
 * io.frazil.catalog.Catalogs}.
 */
package io.frazil.catalog;
