/** Decides what each table does next, and when. Start at {@link Compactor}. */
package io.frazil.lakehouse.pipeline;
