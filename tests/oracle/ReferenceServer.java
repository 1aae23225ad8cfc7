import com.fasterxml.jackson.databind.JsonNode;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Partitioning;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/**
 * Iceberg's reference REST catalog, in memory and on loopback only, with the one namespace "ns". It prints its port,
 * and ends when its standard input does.
 *
 * <p>POST /adopt/NAME takes another catalog's reply to a load. It reads and uses that table or view as a client would,
 * keeps it as ns.NAME, and answers with the metadata as Java writes it.
 */
public class ReferenceServer extends InMemoryCatalog {
  private static final Namespace NAMESPACE = Namespace.of("ns");

  public static void main(String[] arguments) throws Exception {
    ReferenceServer catalog = new ReferenceServer();
    catalog.initialize("reference", Map.of("warehouse", "s3://reference"));
    catalog.createNamespace(NAMESPACE);

    ServletContextHandler routes = new ServletContextHandler(ServletContextHandler.NO_SESSIONS);
    routes.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    routes.addServlet(new ServletHolder(catalog.new Adoption()), "/adopt/*");
    Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
    server.setHandler(routes);
    server.start();
    System.out.println(server.getURI().getPort());
    System.in.readAllBytes();
    System.exit(0);
  }

  /** Refuses metadata that Java could not read back. The stock server stores it, and then retries for minutes. */
  @Override
  protected TableOperations newTableOps(TableIdentifier name) {
    TableOperations stock = super.newTableOps(name);
    InvocationHandler guard =
        (proxy, method, arguments) -> {
          if (method.getName().equals("commit")) {
            TableMetadataParser.fromJson(TableMetadataParser.toJson((TableMetadata) arguments[1]));
          }
          try {
            return method.invoke(stock, arguments);
          } catch (InvocationTargetException error) {
            throw error.getCause();
          }
        };
    Class<?>[] interfaces = {TableOperations.class};
    return (TableOperations) Proxy.newProxyInstance(getClass().getClassLoader(), interfaces, guard);
  }

  private String adoptTable(TableIdentifier name, String location, JsonNode metadata) {
    new InMemoryFileIO().addFile(location, metadata.toString().getBytes(StandardCharsets.UTF_8));
    Table table = registerTable(name, location);
    table.uuid();
    table.newAppend();
    table.expireSnapshots();
    table.newScan().targetSplitSize();
    table.specs().values().forEach(PartitionSpec::partitionType);
    Partitioning.partitionType(table);
    for (Snapshot snapshot : table.snapshots()) {
      SnapshotUtil.schemaFor(table, snapshot.snapshotId());
    }
    return TableMetadataParser.toJson(TableMetadataParser.fromJson(location, metadata));
  }

  private String adoptView(TableIdentifier name, JsonNode metadata) {
    ViewMetadata view = ViewMetadataParser.fromJson(metadata);
    newViewOps(name).commit(null, view);
    loadView(name).uuid();
    loadView(name).schema();
    return ViewMetadataParser.toJson(view);
  }

  private class Adoption extends HttpServlet {
    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
      JsonNode reply = JsonUtil.mapper().readTree(request.getInputStream());
      JsonNode metadata = reply.get("metadata");
      TableIdentifier name = TableIdentifier.of(NAMESPACE, request.getPathInfo().substring(1));
      String answer;
      try {
        answer =
            metadata.has("view-uuid")
                ? adoptView(name, metadata)
                : adoptTable(name, reply.get("metadata-location").asText(), metadata);
      } catch (RuntimeException error) {
        response.setStatus(HttpServletResponse.SC_BAD_REQUEST);
        answer = error.toString();
      }
      response.getOutputStream().write(answer.getBytes(StandardCharsets.UTF_8));
    }
  }
}
