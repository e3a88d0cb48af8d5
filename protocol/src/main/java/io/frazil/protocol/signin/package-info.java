/**
 * Turns a connection into a principal. Start at {@link io.frazil.protocol.signin.Gate}. What a
 * secret proves is decided behind {@link io.frazil.protocol.signin.SaslMechanisms}.
 */
package io.frazil.protocol.signin;
