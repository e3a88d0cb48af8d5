import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.server.testing.TestingTrinoServer;
import java.util.Map;

/** Runs from source in Trino's own JVM, on loopback at the given port, until it is killed. */
public class TrinoMain {
  public static void main(String[] args) throws InterruptedException {
    TestingTrinoServer server =
        TestingTrinoServer.builder()
            .setProperties(Map.of("http-server.http.port", args[0]))
            .build();
    server.installPlugin(new IcebergPlugin());
    System.out.println("Trino is ready");
    Thread.currentThread().join();
  }
}
