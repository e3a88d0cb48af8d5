package io.frazil.catalog.endpoint;

import static io.frazil.catalog.endpoint.Route.answering;
import static io.frazil.catalog.endpoint.Route.withoutContent;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.READ;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.RegisterViewRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/**
 * The operations that the catalog serves. Lists come whole, as the protocol allows. Commits to
 * several tables are left out, because the JDBC catalog cannot make them atomic.
 */
final class Routes {
  static final List<Route> ALL =
      Stream.of(namespaces(), tables(), views()).flatMap(List::stream).toList();

  private Routes() {}

  private static List<Route> namespaces() {
    return List.of(
        answering(Endpoint.V1_LIST_NAMESPACES, Visibility::requireParent, Visibility::namespaces),
        answering(
            Endpoint.V1_CREATE_NAMESPACE,
            call ->
                call.caller().require(CREATE, call.body(CreateNamespaceRequest.class).namespace()),
            call ->
                CatalogHandlers.createNamespace(
                    call.catalog(), call.body(CreateNamespaceRequest.class))),
        answering(
            Endpoint.V1_LOAD_NAMESPACE,
            Visibility::requireNamespace,
            call -> CatalogHandlers.loadNamespace(call.catalog(), call.namespace())),
        withoutContent(
            Endpoint.V1_NAMESPACE_EXISTS,
            Visibility::requireNamespace,
            call -> CatalogHandlers.namespaceExists(call.catalog(), call.namespace())),
        answering(
            Endpoint.V1_UPDATE_NAMESPACE,
            call -> call.caller().require(ALTER, call.namespace()),
            call ->
                CatalogHandlers.updateNamespaceProperties(
                    call.catalog(),
                    call.namespace(),
                    call.body(UpdateNamespacePropertiesRequest.class))),
        withoutContent(
            Endpoint.V1_DELETE_NAMESPACE,
            call -> call.caller().require(DELETE, call.namespace()),
            call -> CatalogHandlers.dropNamespace(call.catalog(), call.namespace())));
  }

  private static List<Route> tables() {
    return List.of(
        answering(Endpoint.V1_LIST_TABLES, Visibility::requireNamespace, Visibility::tables),
        answering(Endpoint.V1_CREATE_TABLE, Guards::createTable, Routes::createTable),
        answering(
            Endpoint.V1_REGISTER_TABLE,
            Guards::register,
            call ->
                CatalogHandlers.registerTable(
                    call.catalog(), call.namespace(), call.body(RegisterTableRequest.class))),
        answering(
            Endpoint.V1_LOAD_TABLE,
            Guards::loadTable,
            call -> CatalogHandlers.loadTable(call.catalog(), call.table(), call.snapshots())),
        withoutContent(
            Endpoint.V1_TABLE_EXISTS,
            Visibility::requireTable,
            call -> CatalogHandlers.tableExists(call.catalog(), call.table())),
        answering(
            Endpoint.V1_UPDATE_TABLE,
            Guards::commitTable,
            call ->
                CatalogHandlers.updateTable(
                    call.catalog(), call.table(), call.body(UpdateTableRequest.class))),
        withoutContent(
            Endpoint.V1_RENAME_TABLE,
            Guards::rename,
            call ->
                CatalogHandlers.renameTable(call.catalog(), call.body(RenameTableRequest.class))),
        withoutContent(
            Endpoint.V1_DELETE_TABLE,
            call -> call.caller().require(DELETE, call.table()),
            Routes::dropTable),
        // Older clients send reports unasked, and log a warning for each that is refused.
        withoutContent(
            Endpoint.V1_REPORT_METRICS,
            call -> call.caller().require(READ, call.table()),
            call -> {}));
  }

  private static List<Route> views() {
    return List.of(
        answering(Endpoint.V1_LIST_VIEWS, Visibility::requireNamespace, Visibility::views),
        answering(
            Endpoint.V1_CREATE_VIEW,
            Guards::createView,
            call ->
                CatalogHandlers.createView(
                    call.catalog(), call.namespace(), call.body(CreateViewRequest.class))),
        answering(
            Endpoint.V1_REGISTER_VIEW,
            Guards::register,
            call ->
                CatalogHandlers.registerView(
                    call.catalog(), call.namespace(), call.body(RegisterViewRequest.class))),
        answering(
            Endpoint.V1_LOAD_VIEW,
            Guards::loadView,
            call -> CatalogHandlers.loadView(call.catalog(), call.view())),
        withoutContent(
            Endpoint.V1_VIEW_EXISTS,
            Visibility::requireView,
            call -> CatalogHandlers.viewExists(call.catalog(), call.view())),
        answering(
            Endpoint.V1_UPDATE_VIEW,
            Guards::commitView,
            call ->
                CatalogHandlers.updateView(
                    call.catalog(), call.view(), call.body(UpdateTableRequest.class))),
        withoutContent(
            Endpoint.V1_RENAME_VIEW,
            Guards::rename,
            call ->
                CatalogHandlers.renameView(call.catalog(), call.body(RenameTableRequest.class))),
        withoutContent(
            Endpoint.V1_DELETE_VIEW,
            call -> call.caller().require(DELETE, call.view()),
            call -> CatalogHandlers.dropView(call.catalog(), call.view())));
  }

  private static RESTResponse createTable(Call call) {
    CreateTableRequest request = call.body(CreateTableRequest.class);
    return request.stageCreate()
        ? CatalogHandlers.stageTableCreate(call.catalog(), call.namespace(), request)
        : CatalogHandlers.createTable(call.catalog(), call.namespace(), request);
  }

  private static void dropTable(Call call) {
    if (call.purgeRequested()) {
      CatalogHandlers.purgeTable(call.catalog(), call.table());
    } else {
      CatalogHandlers.dropTable(call.catalog(), call.table());
    }
  }
}
