package io.frazil.catalog.endpoint;

import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.READ;

import io.frazil.catalog.builtin.TableFolders;
import java.util.Set;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.UpdateRequirement.AssertTableDoesNotExist;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * The rights that tables and views need. The broker reads and deletes files for its callers, so
 * choosing where a table lies, or passing one off as a topic's, is for administrators.
 */
final class Guards {
  private static final String BROKER_PROPERTIES = "frazil.";

  private Guards() {}

  static void loadTable(Call call) {
    Visibility.requireTable(call);
    call.caller().require(READ, call.table());
  }

  static void loadView(Call call) {
    Visibility.requireView(call);
    call.caller().require(READ, call.view());
  }

  static void createTable(Call call) {
    CreateTableRequest request = call.body(CreateTableRequest.class);
    create(call, request.name(), request.location(), request.properties().keySet());
  }

  static void createView(Call call) {
    CreateViewRequest request = call.body(CreateViewRequest.class);
    create(call, request.name(), request.location(), request.properties().keySet());
  }

  /** The last step of a staged create is a commit too. */
  static void commitTable(Call call) {
    UpdateTableRequest request = call.body(UpdateTableRequest.class);
    if (request.requirements().stream().anyMatch(AssertTableDoesNotExist.class::isInstance)) {
      call.caller().require(CREATE, call.table());
      checkUpdates(call, call.table(), request);
    } else {
      alter(call, call.table(), request);
    }
  }

  static void commitView(Call call) {
    alter(call, call.view(), call.body(UpdateTableRequest.class));
  }

  /** The contents come under the new name's rights, as they would by a copy and a drop. */
  static void rename(Call call) {
    RenameTableRequest request = call.body(RenameTableRequest.class);
    call.caller().require(READ, request.source());
    call.caller().require(DELETE, request.source());
    call.caller().require(CREATE, request.destination());
  }

  static void register(Call call) {
    requireAdministrator(call, "register a metadata file");
  }

  private static void create(
      Call call, String name, @Nullable String location, Set<String> properties) {
    var table = TableIdentifier.of(call.namespace(), name);
    call.caller().require(CREATE, table);
    if (location != null) {
      checkLocation(call, table, location);
    }
    checkProperties(call, properties);
  }

  /** The reply to a commit shows all that a load would. */
  private static void alter(Call call, TableIdentifier table, UpdateTableRequest request) {
    call.caller().require(READ, table);
    call.caller().require(ALTER, table);
    checkUpdates(call, table, request);
  }

  private static void checkUpdates(Call call, TableIdentifier table, UpdateTableRequest request) {
    for (MetadataUpdate update : request.updates()) {
      if (update instanceof MetadataUpdate.SetLocation move) {
        checkLocation(call, table, move.location());
      } else if (update instanceof MetadataUpdate.SetProperties set) {
        checkProperties(call, set.updated().keySet());
      }
    }
  }

  /** Engines send back the location of a staged table, or make up one of the same form. */
  private static void checkLocation(Call call, TableIdentifier table, String location) {
    if (!call.caller().isAdministrator() && !call.catalog().isFreshLocation(table, location)) {
      requireAdministrator(call, "choose a location");
    }
  }

  private static void checkProperties(Call call, Set<String> keys) {
    for (String key : keys) {
      if (key.startsWith(BROKER_PROPERTIES) || TableFolders.PROPERTIES.contains(key)) {
        requireAdministrator(call, "set the property " + key);
      }
    }
  }

  private static void requireAdministrator(Call call, String action) {
    try {
      call.caller().requireAdministrator();
    } catch (AuthorizationException e) {
      throw new ForbiddenException(e, "Cannot %s: %s", action, e.getMessage());
    }
  }
}
