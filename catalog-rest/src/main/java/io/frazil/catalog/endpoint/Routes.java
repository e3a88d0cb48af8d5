package io.frazil.catalog.endpoint;

import static io.frazil.catalog.endpoint.Route.answering;
import static io.frazil.catalog.endpoint.Route.withoutContent;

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
        answering(
            Endpoint.V1_LIST_NAMESPACES,
            call -> CatalogHandlers.listNamespaces(call.catalog(), call.parent())),
        answering(
            Endpoint.V1_CREATE_NAMESPACE,
            call ->
                CatalogHandlers.createNamespace(
                    call.catalog(), call.body(CreateNamespaceRequest.class))),
        answering(
            Endpoint.V1_LOAD_NAMESPACE,
            call -> CatalogHandlers.loadNamespace(call.catalog(), call.namespace())),
        withoutContent(
            Endpoint.V1_NAMESPACE_EXISTS,
            call -> CatalogHandlers.namespaceExists(call.catalog(), call.namespace())),
        answering(
            Endpoint.V1_UPDATE_NAMESPACE,
            call ->
                CatalogHandlers.updateNamespaceProperties(
                    call.catalog(),
                    call.namespace(),
                    call.body(UpdateNamespacePropertiesRequest.class))),
        withoutContent(
            Endpoint.V1_DELETE_NAMESPACE,
            call -> CatalogHandlers.dropNamespace(call.catalog(), call.namespace())));
  }

  private static List<Route> tables() {
    return List.of(
        answering(
            Endpoint.V1_LIST_TABLES,
            call -> CatalogHandlers.listTables(call.catalog(), call.namespace())),
        answering(Endpoint.V1_CREATE_TABLE, Routes::createTable),
        answering(
            Endpoint.V1_REGISTER_TABLE,
            call ->
                CatalogHandlers.registerTable(
                    call.catalog(), call.namespace(), call.body(RegisterTableRequest.class))),
        answering(
            Endpoint.V1_LOAD_TABLE,
            call -> CatalogHandlers.loadTable(call.catalog(), call.table(), call.snapshots())),
        withoutContent(
            Endpoint.V1_TABLE_EXISTS,
            call -> CatalogHandlers.tableExists(call.catalog(), call.table())),
        answering(
            Endpoint.V1_UPDATE_TABLE,
            call ->
                CatalogHandlers.updateTable(
                    call.catalog(), call.table(), call.body(UpdateTableRequest.class))),
        withoutContent(
            Endpoint.V1_RENAME_TABLE,
            call ->
                CatalogHandlers.renameTable(call.catalog(), call.body(RenameTableRequest.class))),
        withoutContent(Endpoint.V1_DELETE_TABLE, Routes::dropTable),
        // Older clients send reports unasked, and log a warning for each that is refused.
        withoutContent(Endpoint.V1_REPORT_METRICS, call -> {}));
  }

  private static List<Route> views() {
    return List.of(
        answering(
            Endpoint.V1_LIST_VIEWS,
            call -> CatalogHandlers.listViews(call.catalog(), call.namespace())),
        answering(
            Endpoint.V1_CREATE_VIEW,
            call ->
                CatalogHandlers.createView(
                    call.catalog(), call.namespace(), call.body(CreateViewRequest.class))),
        answering(
            Endpoint.V1_REGISTER_VIEW,
            call ->
                CatalogHandlers.registerView(
                    call.catalog(), call.namespace(), call.body(RegisterViewRequest.class))),
        answering(
            Endpoint.V1_LOAD_VIEW, call -> CatalogHandlers.loadView(call.catalog(), call.view())),
        withoutContent(
            Endpoint.V1_VIEW_EXISTS,
            call -> CatalogHandlers.viewExists(call.catalog(), call.view())),
        answering(
            Endpoint.V1_UPDATE_VIEW,
            call ->
                CatalogHandlers.updateView(
                    call.catalog(), call.view(), call.body(UpdateTableRequest.class))),
        withoutContent(
            Endpoint.V1_RENAME_VIEW,
            call ->
                CatalogHandlers.renameView(call.catalog(), call.body(RenameTableRequest.class))),
        withoutContent(
            Endpoint.V1_DELETE_VIEW,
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
