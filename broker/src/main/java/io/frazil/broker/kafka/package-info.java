/** The Kafka APIs as a whole. {@link io.frazil.broker.kafka.KafkaApis} lists them all. */
package io.frazil.broker.kafka;
