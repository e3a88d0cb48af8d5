/** The systems under test, each a set of server processes between a socket and a table. */
package io.frazil.bench.system;
