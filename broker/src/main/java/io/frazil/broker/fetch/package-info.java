/** Fetch and ListOffsets. Start at {@link io.frazil.broker.fetch.FetchHandler}. */
package io.frazil.broker.fetch;
