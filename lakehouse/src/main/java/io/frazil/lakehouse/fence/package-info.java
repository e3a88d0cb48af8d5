/** Commits that land on the table state they were checked against, or not at all. */
package io.frazil.lakehouse.fence;
