/**
 * Bytes to requests, and replies to bytes. {@link io.frazil.protocol.frame.FrameReader} cuts the
 * stream into frames; the messages inside are read and written by Kafka's own classes.
 */
package io.frazil.protocol.frame;
