/** The broker's settings: where they come from, which exist, and which are safe. */
package io.frazil.broker.settings;
