/**
 * Asks ECS or Kubernetes where this broker runs, and only if the settings say so. Start at {@link
 * io.frazil.broker.platform.Platform}.
 */
package io.frazil.broker.platform;
