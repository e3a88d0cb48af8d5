/** The API behind {@code frazil table}. */
package io.frazil.broker.http.tables;
