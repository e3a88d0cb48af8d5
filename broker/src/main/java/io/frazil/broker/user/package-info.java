/**
 * The users that Frazil itself knows, and the hashes of their passwords and API keys. Start at
 * {@link io.frazil.broker.user.Users}.
 */
package io.frazil.broker.user;
