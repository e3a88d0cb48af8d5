/** The {@code frazil} command. Start at {@link io.frazil.broker.cli.Frazil}. */
package io.frazil.broker.cli;
