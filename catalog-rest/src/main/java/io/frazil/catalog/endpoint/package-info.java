/**
 * Iceberg's REST protocol for the built-in catalog, tied to no HTTP server. Start at {@link
 * io.frazil.catalog.endpoint.RestEndpoint}.
 */
package io.frazil.catalog.endpoint;
