/**
 * The Kafka wire protocol on Netty. This package holds the settings; start at {@code
 * server.KafkaServer}, which serves the handlers registered in {@code api.Apis}.
 */
package io.frazil.protocol;
