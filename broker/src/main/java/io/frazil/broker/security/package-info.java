/** Who may do what. Every Kafka API and HTTP route states the {@link Right} that it needs. */
package io.frazil.broker.security;
