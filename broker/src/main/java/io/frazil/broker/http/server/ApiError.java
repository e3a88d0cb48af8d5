package io.frazil.broker.http.server;

/** The body of a failed request, except under {@code /iceberg}, which has its own. */
public record ApiError(String error) {}
