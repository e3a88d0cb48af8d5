/** What the database holds about each topic and its table. Start at {@link Ledger}. */
package io.frazil.lakehouse.ledger;
