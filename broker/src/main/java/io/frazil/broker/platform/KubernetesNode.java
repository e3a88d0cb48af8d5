package io.frazil.broker.platform;

import io.frazil.protocol.tls.Pem;
import io.frazil.protocol.tls.SmallFiles;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The node that runs this pod. Before Kubernetes 1.35, only the API server knows its zone. */
record KubernetesNode(String apiHost, String apiPort, String name, Path serviceAccount) {
  static final Path SERVICE_ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

  /** Empty in a cluster that has no zones. */
  Optional<String> zone() {
    String host = apiHost.contains(":") ? "[" + apiHost + "]" : apiHost;
    return Lookup.text(
        Lookup.json(
                HttpClient.newBuilder().sslContext(Pem.trusting(serviceAccount.resolve("ca.crt"))),
                "https://%s:%s/api/v1/nodes/%s".formatted(host, apiPort, name),
                Map.of(
                    "Authorization",
                    "Bearer " + SmallFiles.secret(serviceAccount.resolve("token"))),
                "Let the pod's service account get nodes, or set broker.rack.")
            .path("metadata")
            .path("labels")
            .path("topology.kubernetes.io/zone"));
  }
}
