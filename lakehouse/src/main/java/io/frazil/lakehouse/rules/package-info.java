/** The {@code table.*} settings of a topic. Start at {@link TableRules}. */
package io.frazil.lakehouse.rules;
