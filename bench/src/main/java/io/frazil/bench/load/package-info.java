/** The records that are sent, and the producer that sends them. */
package io.frazil.bench.load;
