/** Produce and InitProducerId. Start at {@link io.frazil.broker.produce.ProduceHandler}. */
package io.frazil.broker.produce;
