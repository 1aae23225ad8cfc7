import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.function.UnaryOperator;
import org.apache.iceberg.*;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionParser;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Iceberg's own planner, beside its stock client for server-side planning. Reads the catalog's properties and then
 * commands, a line of JSON each, and answers each command with one.
 */
public final class Oracle {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final RESTCatalog local;
  private final RESTCatalog remote;

  private Oracle(JsonNode properties) {
    local = catalog(properties, "client");
    remote = catalog(properties, "server");
  }

  public static void main(String[] arguments) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    Oracle oracle = new Oracle(JSON.readTree(input.readLine()));
    for (String line; (line = input.readLine()) != null; ) {
      Map<String, Object> reply;
      try {
        reply = Map.of("result", oracle.run(JSON.readTree(line)));
      } catch (RuntimeException error) {
        error.printStackTrace();
        reply = Map.of("error", error + " " + error.getCause());
      }
      System.out.println(JSON.writeValueAsString(reply));
    }
    System.exit(0);
  }

  private static RESTCatalog catalog(JsonNode given, String mode) {
    Map<String, String> properties = new HashMap<>();
    given.properties().forEach(property -> properties.put(property.getKey(), property.getValue().asText()));
    properties.put("scan-planning-mode", mode);
    properties.put("rest-metrics-reporting-enabled", "false");
    properties.put("io.manifest.cache-enabled", "true");
    RESTCatalog catalog = new RESTCatalog();
    catalog.initialize(mode, properties);
    return catalog;
  }

  private Object run(JsonNode command) throws IOException {
    TableIdentifier name = TableIdentifier.of(command.get("namespace").asText(), command.get("name").asText());
    long seed = command.path("seed").asLong();
    if (command.get("do").asText().equals("build")) {
      new SeededTable(local, name, seed, command.get("first").asInt(), command.get("codec").asText())
          .grow(command.get("last").asInt());
      return true;
    }
    Table own = local.loadTable(name);
    if (command.get("do").asText().equals("entries")) return entries(own);
    Table served = remote.loadTable(name);
    if (!served.newScan().getClass().getSimpleName().equals("RESTTableScan")) throw new IllegalStateException("local");
    Seeds seeds = new Seeds(seed);
    own.specs().values().forEach(spec -> seeds.identitySources.addAll(spec.identitySourceIds()));
    List<Object> results = new ArrayList<>();
    for (int i = 0; i < command.get("count").asInt(); i++) {
      results.add(
          switch (command.get("do").asText()) {
            case "scans" -> scan(own, served, seeds);
            case "appends" -> appends(own, seeds);
            default -> rows(own, served, i == 0 ? Expressions.alwaysTrue() : seeds.filter(own.schema(), 2, false));
          });
    }
    return results;
  }

  private static List<Snapshot> history(Table table) {
    List<Snapshot> snapshots = new ArrayList<>();
    SnapshotUtil.currentAncestors(table).forEach(snapshots::add);
    return snapshots;
  }

  private Object scan(Table own, Table served, Seeds seeds) throws IOException {
    Snapshot past = seeds.oneIn(4) ? seeds.pick(history(own)) : null;
    Schema schema = past == null ? own.schema() : SnapshotUtil.schemaFor(own, past.snapshotId());
    boolean shout = seeds.oneIn(5);
    Expression filter = seeds.oneIn(20) ? Expressions.alwaysTrue() : seeds.filter(schema, 2, shout);
    String statsOf = seeds.oneIn(4) ? schema.findColumnName(seeds.pick(Seeds.primitives(schema)).fieldId()) : null;
    UnaryOperator<TableScan> refine =
        scan -> {
          if (past != null) scan = scan.useSnapshot(past.snapshotId());
          if (statsOf != null) scan = scan.includeColumnStats(List.of(statsOf));
          return scan.caseSensitive(!shout).filter(filter);
        };
    return Map.of(
        "scan", filter + (past == null ? "" : " at " + past.snapshotId()),
        "java", tasks(refine.apply(own.newScan()).planFiles(), statsOf != null),
        "nilas", tasks(refine.apply(served.newScan()).planFiles(), statsOf != null));
  }

  /** The stock client plans these itself, so the test sends the request. */
  private Object appends(Table own, Seeds seeds) throws IOException {
    List<Snapshot> history = history(own);
    int end = seeds.random.nextInt(history.size() - 1);
    long startId = history.get(end + 1 + seeds.random.nextInt(history.size() - end - 1)).snapshotId();
    long endId = history.get(end).snapshotId();
    Expression filter = seeds.oneIn(3) ? Expressions.alwaysTrue() : seeds.filter(own.schema(), 1, false);
    Scan<?, FileScanTask, ?> scan =
        own.newIncrementalAppendScan().fromSnapshotExclusive(startId).toSnapshot(endId).filter(filter);
    JsonNode filterJson = JSON.readTree(ExpressionParser.toJson(filter));
    return Map.of(
        "request", Map.of("start-snapshot-id", startId, "end-snapshot-id", endId, "filter", filterJson),
        "java", tasks(scan.planFiles(), false));
  }

  private Object rows(Table own, Table served, Expression filter) throws IOException {
    Map<String, Object> result = new HashMap<>(Map.of("scan", filter.toString()));
    for (Table table : List.of(own, served)) {
      List<Object> ids = new ArrayList<>();
      try (CloseableIterable<Record> rows = IcebergGenerics.read(table).where(filter).build()) {
        rows.forEach(row -> ids.add(row.getField("id")));
      }
      result.put(table == own ? "java" : "nilas", ids);
    }
    return result;
  }

  /** Text that is the same before and after a type's promotion. */
  private static String text(Object value) {
    if (value instanceof ByteBuffer bytes) return HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes));
    return String.valueOf(value instanceof Float narrow ? (Object) narrow.doubleValue() : value);
  }

  private static Map<String, Object> describe(ContentFile<?> file, boolean withStats) {
    List<String> partition = new ArrayList<>();
    for (int i = 0; i < file.partition().size(); i++) partition.add(text(file.partition().get(i, Object.class)));
    Map<String, Object> fields = new TreeMap<>();
    fields.put("file-path", file.location());
    fields.put("kind", List.of(file.content(), file.format()));
    fields.put("partition", List.of(file.specId(), partition));
    fields.put("size", List.of(file.recordCount(), file.fileSizeInBytes()));
    fields.put("layout", Arrays.asList(file.splitOffsets(), file.sortOrderId(), text(file.keyMetadata())));
    fields.put("first-row-id", file.firstRowId());
    if (file instanceof DeleteFile deletes) {
      fields.put("equality-ids", deletes.equalityFieldIds());
      fields.put("data-file", ContentFileUtil.referencedDataFileLocation(deletes));
      fields.put("vector", Arrays.asList(deletes.contentOffset(), deletes.contentSizeInBytes()));
    }
    if (withStats) {
      fields.put("counts", texts(file.columnSizes(), file.valueCounts(), file.nullValueCounts(), file.nanValueCounts()));
      fields.put("bounds", texts(file.lowerBounds(), file.upperBounds()));
    }
    return fields;
  }

  private static List<Object> texts(Map<?, ?>... maps) {
    List<Object> all = new ArrayList<>();
    for (Map<?, ?> map : maps) {
      Map<Object, String> texts = new TreeMap<>();
      if (map != null) map.forEach((column, value) -> texts.put(column, text(value)));
      all.add(texts);
    }
    return all;
  }

  private static List<Object> tasks(CloseableIterable<FileScanTask> planned, boolean withStats) throws IOException {
    List<Object> tasks = new ArrayList<>();
    try (planned) {
      for (FileScanTask task : planned) {
        Object deletes = task.deletes().stream().map(file -> describe(file, false)).toList();
        tasks.add(Map.of("file", describe(task.file(), withStats), "deletes", deletes));
      }
    }
    return tasks;
  }

  /** All that Java reads of the current snapshot's live files. */
  private static Object entries(Table table) throws IOException {
    List<Object> entries = new ArrayList<>();
    for (ManifestFile manifest : table.currentSnapshot().allManifests(table.io())) {
      try (ManifestReader<? extends ContentFile<?>> reader =
          manifest.content() == ManifestContent.DATA
              ? ManifestFiles.read(manifest, table.io(), table.specs())
              : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        for (ContentFile<?> file : reader) {
          Map<String, Object> fields = describe(file, true);
          fields.put("sequence-numbers", Arrays.asList(file.dataSequenceNumber(), file.fileSequenceNumber()));
          entries.add(fields);
        }
      }
    }
    return entries;
  }
}
