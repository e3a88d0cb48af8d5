/**
 * Sockets. Start at {@link io.frazil.protocol.server.KafkaServer}. All state of a connection
 * belongs to its event loop, which never waits; only {@code RequestMemory} is shared.
 */
package io.frazil.protocol.server;
