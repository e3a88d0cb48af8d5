/** What operators see of tables, and what they can do to them. Start at {@link Tables}. */
package io.frazil.lakehouse.status;
