/** Frazil beside Kafka with Iceberg's Connect sink. Start at {@link io.frazil.bench.Bench}. */
package io.frazil.bench;
