/**
 * The built-in catalog: Iceberg's JDBC catalog in the broker's database, unable to touch a file
 * outside its warehouse. Start at {@link io.frazil.catalog.builtin.BuiltInCatalog}.
 */
package io.frazil.catalog.builtin;
