/** The client of an outside Iceberg REST catalog. */
package io.frazil.catalog.connect;
