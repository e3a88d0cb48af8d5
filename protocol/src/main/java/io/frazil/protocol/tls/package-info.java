/**
 * Certificates and keys in PEM form, for the Kafka and HTTP ports alike. Start at {@link
 * io.frazil.protocol.tls.TlsKeys}.
 */
package io.frazil.protocol.tls;
