/** Figures as Markdown tables. */
package io.frazil.bench.report;
