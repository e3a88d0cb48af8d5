package io.frazil.bench.system;

import java.util.List;
import java.util.Map;

/**
 * What the command line adds to one system.
 *
 * @param settings Frazil's broker settings, or those of the peer's sink connector
 * @param jvmOptions for each of the system's JVMs
 */
public record Tuning(Map<String, String> settings, List<String> jvmOptions) {}
