/**
 * Decides who a password, API key or token belongs to, for Kafka and HTTP clients alike. Start at
 * {@link io.frazil.broker.signin.Authenticator}.
 */
package io.frazil.broker.signin;
