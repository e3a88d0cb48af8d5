/** The experiments, and the check that the tables hold what was sent. */
package io.frazil.bench.measure;
