/**
 * The HTTP port. Every {@link io.frazil.broker.http.server.Route} has a guard, and its handler is
 * told who calls.
 */
package io.frazil.broker.http.server;
