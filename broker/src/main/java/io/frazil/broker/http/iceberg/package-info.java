/** Serves the built-in catalog to query engines. */
package io.frazil.broker.http.iceberg;
