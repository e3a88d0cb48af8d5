/** Gives each topic a table name of its own that every catalog accepts. */
package io.frazil.lakehouse.naming;
