/**
 * The HTTP port. Every {@link io.frazil.broker.http.server.Route} names the right that it needs and
 * is handed a principal.
 */
package io.frazil.broker.http.server;
