package io.frazil.catalog;

import io.frazil.catalog.builtin.Warehouse;
import io.frazil.catalog.profile.Profile;
import io.frazil.catalog.profile.ServiceMaintenance;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * A catalog as a writer uses it: by the rules of its profile, and with the fewest permissions.
 *
 * @param catalog throws while it cannot be reached
 * @param location under which new tables go, unless the catalog places them
 * @param maintenance present if the catalog's own maintenance can be steered
 */
public record TableCatalog(
    Supplier<Catalog> catalog,
    Profile profile,
    Optional<String> location,
    Optional<ServiceMaintenance> maintenance) {

  /** Throws {@link IllegalArgumentException} for a namespace that the catalog cannot have. */
  public Optional<Table> find(TableIdentifier name) {
    Optional<String> problem = profile.namespaceProblem(name.namespace().toString());
    if (problem.isPresent()) {
      throw new IllegalArgumentException(problem.get());
    }
    try {
      return Optional.of(catalog.get().loadTable(name));
    } catch (NoSuchTableException | NoSuchNamespaceException absent) {
      return Optional.empty();
    }
  }

  /** Makes the namespace too if need be. If another writer was faster, returns its table. */
  public Table create(TableIdentifier name, PartitionSpec spec, Map<String, String> properties) {
    Optional<RuntimeException> namespaceFailure = tryToCreate(name.namespace());
    Catalog.TableBuilder table =
        catalog
            .get()
            .buildTable(name, spec.schema())
            .withPartitionSpec(spec)
            .withProperties(profile.newTableProperties())
            .withProperties(properties);
    location.ifPresent(
        root -> table.withLocation(new Warehouse(root).locationFor(name, UUID.randomUUID())));
    try {
      return table.create();
    } catch (AlreadyExistsException lostRace) {
      return catalog.get().loadTable(name);
    } catch (NoSuchNamespaceException | NoSuchTableException | NotFoundException notFound) {
      if (namespaceFailure.isEmpty()) {
        throw notFound;
      }
      throw new NoSuchNamespaceException(
          namespaceFailure.get(),
          "The namespace %s does not exist, and creating it failed",
          name.namespace());
    }
  }

  /** Looking first would take one more permission. A failure matters only if it is missing. */
  private Optional<RuntimeException> tryToCreate(Namespace namespace) {
    var namespaces = (SupportsNamespaces) catalog.get();
    try {
      namespaces.createNamespace(namespace);
      return Optional.empty();
    } catch (RuntimeException e) {
      return Optional.of(e);
    }
  }
}
