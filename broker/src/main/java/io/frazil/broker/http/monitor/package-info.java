/** What monitoring systems poll: health checks and metrics. */
package io.frazil.broker.http.monitor;
