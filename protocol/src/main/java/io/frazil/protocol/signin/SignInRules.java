package io.frazil.protocol.signin;

import java.time.Clock;
import java.time.Duration;

/**
 * What all SASL connections of a broker share.
 *
 * @param maxSession zero for no limit
 */
public record SignInRules(
    SaslMechanisms mechanisms, Duration maxSession, Duration failureDelay, Clock clock) {}
