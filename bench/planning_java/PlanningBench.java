import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.*;
import org.apache.iceberg.*;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionParser;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Builds a table of fictitious data files, and times Java's plans of it. Reads its settings and writes JSON. */
public final class PlanningBench {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final TableIdentifier NAME = TableIdentifier.of("default", "events");
  private static final int FILES_PER_COMMIT = 2000;
  private static final int FILES_PER_DAY = 100;

  public static void main(String[] arguments) throws IOException {
    JsonNode settings = JSON.readTree(System.in);
    build(catalog(settings, "client"), settings.get("files").asInt());
    Map<String, List<Object>> results = new HashMap<>();
    for (String mode : List.of("client", "server")) {
      Table table = catalog(settings, mode).loadTable(NAME);
      for (JsonNode filter : settings.get("filters")) {
        Object times = time(table, ExpressionParser.fromJson(filter), settings.get("runs").asInt());
        results.computeIfAbsent(mode, key -> new ArrayList<>()).add(times);
      }
    }
    System.out.println(JSON.writeValueAsString(results));
    System.exit(0);
  }

  private static RESTCatalog catalog(JsonNode settings, String mode) {
    Map<String, String> properties = new HashMap<>();
    settings.get("catalog").properties().forEach(entry -> properties.put(entry.getKey(), entry.getValue().asText()));
    properties.put("scan-planning-mode", mode);
    properties.put("rest-metrics-reporting-enabled", "false");
    // Java's best case: once warm, it has every manifest's bytes in memory.
    properties.put("io.manifest.cache-enabled", "true");
    properties.put("io.manifest.cache.expiration-interval-ms", "3600000");
    properties.put("io.manifest.cache.max-total-bytes", "1000000000");
    RESTCatalog catalog = new RESTCatalog();
    catalog.initialize(mode, properties);
    return catalog;
  }

  private static void build(RESTCatalog catalog, int files) {
    List<Types.NestedField> columns = new ArrayList<>();
    columns.add(Types.NestedField.required(1, "id", Types.LongType.get()));
    columns.add(Types.NestedField.required(2, "day", Types.IntegerType.get()));
    for (int id = 3; id <= 10; id++) {
      columns.add(Types.NestedField.optional(id, "c" + id, id % 3 == 0 ? Types.StringType.get() : Types.LongType.get()));
    }
    Schema schema = new Schema(columns);
    Table table = catalog.createTable(NAME, schema, PartitionSpec.builderFor(schema).identity("day").build());
    Random random = new Random(1);
    for (int first = 0; first < files; first += FILES_PER_COMMIT) {
      AppendFiles append = table.newFastAppend();
      for (int number = first; number < Math.min(files, first + FILES_PER_COMMIT); number++) {
        append.appendFile(file(table, number, random));
      }
      append.commit();
    }
  }

  private static DataFile file(Table table, int number, Random random) {
    int day = number / FILES_PER_DAY;
    long rows = 900_000 + random.nextInt(100_000);
    Map<Integer, Long> sizes = new HashMap<>(), values = new HashMap<>(), nulls = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>(), upper = new HashMap<>();
    for (Types.NestedField column : table.schema().columns()) {
      int id = column.fieldId();
      long low = id == 1 ? number * 1_000_000L : 100_000 + random.nextInt(400_000);
      sizes.put(id, 1_000_000L + random.nextInt(1_000_000));
      values.put(id, rows);
      nulls.put(id, 0L);
      lower.put(id, bound(column.type(), low, day));
      upper.put(id, bound(column.type(), low + 400_000, day));
    }
    UUID name = new UUID(random.nextLong(), random.nextLong());
    return DataFiles.builder(table.spec())
        .withPath("s3://elsewhere/warehouse/events/data/day=%d/00000-%d-%s-00001.parquet".formatted(day, number, name))
        .withPartitionPath("day=" + day)
        .withFileSizeInBytes(10_000_000L + random.nextInt(1_000_000))
        .withSplitOffsets(List.of(4L))
        .withMetrics(new Metrics(rows, sizes, values, nulls, null, lower, upper))
        .build();
  }

  private static ByteBuffer bound(Type type, long value, int day) {
    if (type.typeId() == Type.TypeID.INTEGER) return Conversions.toByteBuffer(type, day);
    return Conversions.toByteBuffer(type, type.typeId() == Type.TypeID.LONG ? (Object) value : "text-" + value);
  }

  /** Warms up for as many runs as it times, and for five seconds at least. */
  private static Object time(Table table, Expression filter, int runs) throws IOException {
    long warmUntil = System.nanoTime() + 5_000_000_000L;
    int tasks = 0;
    for (int run = 0; run < runs || System.nanoTime() < warmUntil; run++) tasks = plan(table, filter);
    List<Double> seconds = new ArrayList<>();
    for (int run = 0; run < runs; run++) {
      long start = System.nanoTime();
      plan(table, filter);
      seconds.add((System.nanoTime() - start) / 1e9);
    }
    return Map.of("tasks", tasks, "seconds", seconds);
  }

  private static int plan(Table table, Expression filter) throws IOException {
    int count = 0;
    try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles()) {
      for (FileScanTask ignored : tasks) count++;
    }
    return count;
  }
}
