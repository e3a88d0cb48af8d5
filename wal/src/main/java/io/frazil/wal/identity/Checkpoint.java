package io.frazil.wal.identity;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;

/**
 * A cluster, and a number of commits that it has reached. In the store it is three lines of text:
 *
 * <pre>
 * version=1
 * cluster.id=q1Sh-9_ISia_zwGINzRvyQ
 * commits=42
 * </pre>
 */
record Checkpoint(Uuid clusterId, long commits) {
  static final String KEY = "cluster.properties";

  private static final Pattern FORMAT =
      Pattern.compile("version=1\ncluster\\.id=([\\w-]{22})\ncommits=(\\d{1,18})\n");

  static Checkpoint parse(ByteBuffer bytes) {
    Matcher fields = FORMAT.matcher(US_ASCII.decode(bytes));
    if (!fields.matches()) {
      throw new IdentityException(
          ("The store's wal/%s is damaged, or a newer Frazil wrote it. Restore it, or upgrade this"
                  + " broker.")
              .formatted(KEY));
    }
    return new Checkpoint(Uuid.fromString(fields.group(1)), Long.parseLong(fields.group(2)));
  }

  ByteBuffer toBytes() {
    return US_ASCII.encode("version=1\ncluster.id=" + clusterId + "\ncommits=" + commits + "\n");
  }
}
