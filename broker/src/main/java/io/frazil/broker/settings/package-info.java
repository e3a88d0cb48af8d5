/** Where settings come from, and those that belong to the broker as a whole. */
package io.frazil.broker.settings;
