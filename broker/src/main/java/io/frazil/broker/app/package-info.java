/** Wires the modules into one running broker. Start at {@link io.frazil.broker.app.Broker}. */
package io.frazil.broker.app;
