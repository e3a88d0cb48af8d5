/**
 * Strict stand-ins for S3 Tables, Glue, IAM and STS on loopback, written from AWS's documentation.
 * Start at {@link io.frazil.testkit.aws.FakeAws}.
 */
package io.frazil.testkit.aws;
