package io.frazil.catalog.profile;

import static io.frazil.catalog.profile.Profile.Trait.CONFIG_NEEDS_PERMISSION;
import static io.frazil.catalog.profile.Profile.Trait.CREATE_NEEDS_LOCATION;
import static io.frazil.catalog.profile.Profile.Trait.EXPIRES_SNAPSHOTS;
import static io.frazil.catalog.profile.Profile.Trait.OWNS_FILES;
import static io.frazil.catalog.profile.Profile.Trait.RESERVES_AWS_NAMESPACES;
import static io.frazil.catalog.profile.Profile.Trait.THROTTLES_WITH_400;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * The rules of one kind of catalog. Other code asks about a rule, and never about the kind.
 *
 * @param name for messages
 * @param signingName the AWS service that requests are signed for
 * @param commitInterval replaces the default of {@code table.commit.interval.ms}
 * @param metadataLimitBytes the size of a table's metadata past which the catalog refuses it
 */
public record Profile(
    String name,
    Optional<String> signingName,
    Optional<Duration> commitInterval,
    OptionalLong metadataLimitBytes,
    Set<Trait> traits) {

  /** A way in which a catalog departs from a plain one. */
  public enum Trait {
    /** It expires snapshots itself, unless a tag, a branch or certain properties stop it. */
    EXPIRES_SNAPSHOTS,
    /** It places and removes table files. A writer can neither list nor delete them. */
    OWNS_FILES,
    CREATE_NEEDS_LOCATION,
    RESERVES_AWS_NAMESPACES,
    /** Its configuration takes a permission of its own to fetch, and can be derived instead. */
    CONFIG_NEEDS_PERMISSION,
    /** Besides 429, it throttles with 400 and the error type {@code ThrottlingException}. */
    THROTTLES_WITH_400
  }

  /** AWS bills for every commit. */
  private static final Optional<Duration> BILLED_INTERVAL = Optional.of(Duration.ofSeconds(30));

  public static final Profile BUILT_IN = plain("the built-in catalog");
  public static final Profile REST = plain("the REST catalog");

  public static final Profile S3_TABLES =
      new Profile(
          "S3 Tables",
          Optional.of("s3tables"),
          BILLED_INTERVAL,
          OptionalLong.of(50_000_000),
          Set.of(EXPIRES_SNAPSHOTS, OWNS_FILES, RESERVES_AWS_NAMESPACES, CONFIG_NEEDS_PERMISSION));

  public static final Profile GLUE =
      new Profile(
          "Glue",
          Optional.of("glue"),
          BILLED_INTERVAL,
          OptionalLong.of(50_000_000),
          Set.of(CREATE_NEEDS_LOCATION, THROTTLES_WITH_400));

  /** A table bucket behind Glue's endpoint, which has a lower limit for federated catalogs. */
  public static final Profile S3_TABLES_THROUGH_GLUE =
      new Profile(
          "S3 Tables through Glue",
          Optional.of("glue"),
          BILLED_INTERVAL,
          OptionalLong.of(5_000_000),
          Set.of(EXPIRES_SNAPSHOTS, OWNS_FILES, RESERVES_AWS_NAMESPACES, THROTTLES_WITH_400));

  private static Profile plain(String name) {
    return new Profile(name, Optional.empty(), Optional.empty(), OptionalLong.empty(), Set.of());
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** The properties of a table that we create. */
  public Map<String, String> newTableProperties() {
    var properties = new HashMap<String, String>();
    properties.put(TableProperties.FORMAT_VERSION, "2");
    properties.put(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "20");
    if (!has(OWNS_FILES)) {
      properties.put(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true");
    }
    return properties;
  }

  /** Why the catalog would refuse a namespace that is otherwise legal. */
  public Optional<String> namespaceProblem(String namespace) {
    return has(RESERVES_AWS_NAMESPACES) && namespace.startsWith("aws")
        ? Optional.of(
            "%s refuses the namespace %s, as it does all that start with aws. Set another"
                    .formatted(name, namespace)
                + " table.namespace.")
        : Optional.empty();
  }

  /** Whether a table with this property would keep the catalog from expiring its snapshots. */
  public boolean blocksExpiry(String property, String value) {
    return has(EXPIRES_SNAPSHOTS)
        && switch (property) {
          case TableProperties.MAX_SNAPSHOT_AGE_MS, TableProperties.MIN_SNAPSHOTS_TO_KEEP -> true;
          case TableProperties.GC_ENABLED -> !Boolean.parseBoolean(value);
          default -> false;
        };
  }

  /** What keeps the catalog from expiring any snapshot of the table, such as "the tag audit". */
  public List<String> expiryBlockers(TableMetadata table) {
    List<String> blockers = new ArrayList<>();
    table
        .refs()
        .forEach(
            (ref, target) -> {
              if (has(EXPIRES_SNAPSHOTS) && !ref.equals(SnapshotRef.MAIN_BRANCH)) {
                blockers.add((target.isTag() ? "the tag " : "the branch ") + ref);
              }
            });
    table
        .properties()
        .forEach(
            (property, value) -> {
              if (blocksExpiry(property, value)) {
                blockers.add("the property " + property);
              }
            });
    return blockers.stream().sorted().toList();
  }

  /** Whether an answer means "not done, try later", given its {@code x-amzn-ErrorType} header. */
  public boolean isThrottling(int status, String errorType) {
    return status == 429
        || (has(THROTTLES_WITH_400)
            && status == 400
            && errorType.startsWith("ThrottlingException"));
  }
}
