/**
 * What a request handler sees. Start at {@link io.frazil.protocol.api.Apis}, the table of handlers
 * from which the answer to ApiVersions derives.
 */
package io.frazil.protocol.api;
