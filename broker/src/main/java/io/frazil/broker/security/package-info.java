/**
 * Who may do what. Every Kafka API and HTTP route has a {@link io.frazil.broker.security.Guard},
 * and its handler is given a {@link io.frazil.broker.security.Caller} to ask about each resource.
 */
package io.frazil.broker.security;
