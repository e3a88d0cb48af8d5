/**
 * Servers, clocks and fault injectors for tests and benchmarks. Everything listens on loopback, and
 * every child process dies with the JVM that started it.
 */
package io.frazil.testkit;
