package io.frazil.broker.platform;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpClient;
import java.util.Map;
import java.util.Optional;

/** This task, as version 4 of the task metadata endpoint describes it. */
record EcsTask(Optional<String> zone, Optional<String> ip, Optional<String> hostname) {
  static EcsTask describe(String endpoint) {
    JsonNode task =
        Lookup.json(
            HttpClient.newBuilder(),
            endpoint + "/task",
            Map.of(),
            "Check that this is an ECS task.");
    // All containers of such a task share one interface. In other modes, clients cannot reach it.
    Optional<JsonNode> network =
        task.findParents("NetworkMode").stream()
            .filter(candidate -> candidate.path("NetworkMode").asText().equals("awsvpc"))
            .findFirst();
    return new EcsTask(
        Lookup.text(task.path("AvailabilityZone")),
        network.flatMap(found -> Lookup.text(found.path("IPv4Addresses").path(0))),
        network.flatMap(found -> Lookup.text(found.path("PrivateDNSName"))));
  }
}
