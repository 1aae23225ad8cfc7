import static org.apache.iceberg.expressions.Expressions.*;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.nio.ByteBuffer;
import java.util.*;
import org.apache.iceberg.*;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** A seeded history of a table whose manifests are real and whose data and delete files do not exist. */
final class SeededTable {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "count", Types.IntegerType.get()),
          optional(3, "ratio", Types.FloatType.get()),
          optional(4, "depth", Types.DoubleType.get()),
          optional(5, "price", Types.DecimalType.of(9, 2)),
          optional(6, "born", Types.DateType.get()),
          optional(7, "alarm", Types.TimeType.get()),
          optional(8, "seen", Types.TimestampType.withoutZone()),
          optional(9, "sent", Types.TimestampType.withZone()),
          optional(10, "label", Types.StringType.get()),
          optional(11, "blob", Types.BinaryType.get()),
          optional(12, "code", Types.FixedType.ofLength(3)),
          optional(13, "token", Types.UUIDType.get()),
          optional(14, "flag", Types.BooleanType.get()),
          optional(15, "place", Types.StructType.of(optional(16, "city name", Types.StringType.get()))));

  private final Seeds seeds;
  private final Table table;
  private final Set<String> withVectors = new HashSet<>();
  private int version;
  private int files;

  SeededTable(Catalog catalog, TableIdentifier name, long seed, int version, String codec) {
    this.seeds = new Seeds(seed);
    this.version = version;
    Map<String, String> properties =
        Map.of(
            "format-version", "" + version,
            "write.manifest.compression-codec", codec,
            "commit.manifest.min-count-to-merge", "4");
    table = catalog.buildTable(name, SCHEMA).withProperties(properties).create();
  }

  /** Appends, deletes and evolves. The table ends in `lastVersion`. */
  void grow(int lastVersion) {
    for (int round = 0; round < 4; round++) {
      if (round > 0 && version < lastVersion) table.updateProperties().set("format-version", "" + ++version).commit();
      if (round == 1) addColumns();
      if (round == 2) promoteAndRename();
      if (round > 0 || seeds.oneIn(2)) evolveSpec();
      append(seeds.oneIn(2) ? table.newAppend() : table.newFastAppend());
      if (version > 1) deleteRows();
      append(table.newFastAppend());
      table.newDelete().deleteFile(seeds.pick(liveFiles())).commit();
    }
  }

  private List<DataFile> liveFiles() {
    List<DataFile> live = new ArrayList<>();
    table.newScan().planFiles().forEach(task -> live.add(task.file()));
    live.sort(Comparator.comparing(DataFile::location));
    return live;
  }

  private void addColumns() {
    UpdateSchema update = table.updateSchema().addColumn("extra", Types.IntegerType.get());
    if (version >= 3) update.addColumn("tick", Types.TimestampNanoType.withoutZone());
    update.commit();
  }

  private void promoteAndRename() {
    table
        .updateSchema()
        .updateColumn("count", Types.LongType.get())
        .updateColumn("ratio", Types.DoubleType.get())
        .updateColumn("price", Types.DecimalType.of(20, 2))
        .renameColumn("depth", "height")
        .commit();
  }

  private Term partitionTerm(String column, Type type) {
    return seeds.pick(
        switch (type.typeId()) {
          case BOOLEAN, FLOAT, DOUBLE -> List.<Term>of(ref(column));
          case DATE -> List.<Term>of(ref(column), bucket(column, 4), year(column), month(column), day(column));
          case TIMESTAMP, TIMESTAMP_NANO ->
              List.<Term>of(ref(column), bucket(column, 4), year(column), month(column), day(column), hour(column));
          case TIME, UUID -> List.<Term>of(ref(column), bucket(column, 4));
          // Java writes a fixed partition value with a length before it, which is not valid Avro.
          case FIXED -> List.<Term>of(bucket(column, 2), bucket(column, 4));
          case DECIMAL -> List.<Term>of(ref(column), bucket(column, 4), truncate(column, 100));
          default -> List.<Term>of(ref(column), bucket(column, 4), truncate(column, 2));
        });
  }

  private void evolveSpec() {
    UpdatePartitionSpec update = table.updateSpec();
    List<NestedField> unused = Seeds.primitives(table.schema());
    // JSON has no NaN, so no partition can be sent with one.
    unused.removeIf(field -> field.fieldId() == 4);
    for (PartitionSpec spec : table.specs().values()) {
      for (PartitionField field : spec.fields()) unused.removeIf(column -> column.fieldId() == field.sourceId());
    }
    for (PartitionField field : table.spec().fields()) {
      if (!field.transform().isVoid() && !seeds.oneIn(3)) update.removeField(field.name());
    }
    for (int count = seeds.random.nextInt(4); count > 0; count--) {
      NestedField column = unused.remove(seeds.random.nextInt(unused.size()));
      update.addField(partitionTerm(table.schema().findColumnName(column.fieldId()), column.type()));
    }
    update.commit();
  }

  /** Rows near one point, by field id, grouped by partition. */
  @SuppressWarnings("unchecked")
  private Map<List<Object>, List<Map<Integer, Object>>> rows(int count) {
    List<Map<Integer, Object>> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) rows.add(new HashMap<>());
    for (NestedField field : Seeds.primitives(table.schema())) {
      int middle = seeds.step();
      int oddOneIn = seeds.pick(List.of(1, 3, 1000, 1000, 1000, 1000));
      for (Map<Integer, Object> row : rows) {
        Object value = Seeds.value(field.type(), middle + seeds.random.nextInt(4));
        if (field.isOptional() && seeds.oneIn(oddOneIn)) value = field.fieldId() == 4 && middle > 0 ? Double.NaN : null;
        row.put(field.fieldId(), value);
      }
    }
    Map<List<Object>, List<Map<Integer, Object>>> groups = new LinkedHashMap<>();
    for (Map<Integer, Object> row : rows) {
      List<Object> partition = new ArrayList<>();
      for (PartitionField field : table.spec().fields()) {
        Transform<Object, Object> transform = (Transform<Object, Object>) field.transform();
        partition.add(transform.bind(table.schema().findType(field.sourceId())).apply(row.get(field.sourceId())));
      }
      groups.computeIfAbsent(partition, key -> new ArrayList<>()).add(row);
    }
    return groups;
  }

  private StructLike partition(List<Object> values) {
    PartitionData data = new PartitionData(table.spec().partitionType());
    for (int i = 0; i < values.size(); i++) data.set(i, values.get(i));
    return data;
  }

  private Metrics metrics(List<Map<Integer, Object>> rows, List<NestedField> columns) {
    Map<Integer, Long> sizes = new HashMap<>(), values = new HashMap<>(), nulls = new HashMap<>(), nans = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>(), upper = new HashMap<>();
    for (NestedField column : columns) {
      if (seeds.oneIn(5)) continue;
      int id = column.fieldId();
      List<Object> cells = new ArrayList<>(rows.stream().map(row -> row.get(id)).filter(Objects::nonNull).toList());
      sizes.put(id, 100L + id);
      values.put(id, (long) rows.size());
      nulls.put(id, (long) rows.size() - cells.size());
      if (id == 3 || id == 4) nans.put(id, (long) Collections.frequency(cells, Double.NaN));
      cells.removeAll(List.of(Double.NaN));
      if (cells.isEmpty() || column.type().typeId() == Type.TypeID.UUID) continue;
      cells.sort(Comparators.forType(column.type().asPrimitiveType()));
      lower.put(id, Conversions.toByteBuffer(column.type(), cells.get(0)));
      upper.put(id, Conversions.toByteBuffer(column.type(), cells.get(cells.size() - 1)));
    }
    return new Metrics((long) rows.size(), sizes, values, nulls, nans, lower, upper);
  }

  private String path(String extension) {
    return "s3://elsewhere/" + (seeds.oneIn(4) ? "冰 \"a\"/" : "") + files++ + extension;
  }

  private void append(AppendFiles append) {
    for (int batch = 0; batch < 4; batch++) {
      rows(4).forEach((values, rows) -> {
        DataFiles.Builder file =
            DataFiles.builder(table.spec())
                .withPath(path(seeds.pick(List.of(".parquet", ".orc", ".avro"))))
                .withPartition(partition(values))
                .withFileSizeInBytes(5000 + files)
                .withMetrics(metrics(rows, Seeds.primitives(table.schema())));
        if (seeds.oneIn(2)) file.withSplitOffsets(List.of(4L, 2000L));
        if (seeds.oneIn(9)) file.withEncryptionKeyMetadata(ByteBuffer.wrap(new byte[] {-1, 2}));
        append.appendFile(file.build());
      });
    }
    append.commit();
  }

  private FileMetadata.Builder deleteFile(PartitionSpec spec, StructLike partition, String extension) {
    return FileMetadata.deleteFileBuilder(spec)
        .withPartition(partition)
        .withPath(path(extension))
        .withFileSizeInBytes(900)
        .withRecordCount(1);
  }

  private void deleteRows() {
    List<DataFile> live = liveFiles();
    RowDelta delta = table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    for (int i = 0; i < 4; i++) deletePositions(delta, seeds.pick(live));
    for (int i = 0; i < 3; i++) {
      List<NestedField> key = new ArrayList<>();
      for (String name : seeds.pick(List.of(List.of("id"), List.of("label"), List.of("count", "born")))) {
        key.add(table.schema().findField(name));
      }
      DataFile beside = seeds.pick(live);
      List<Map<Integer, Object>> rows = rows(6).values().stream().flatMap(List::stream).toList();
      delta.addDeletes(
          deleteFile(table.specs().get(beside.specId()), beside.partition(), ".parquet")
              .ofEqualityDeletes(key.stream().mapToInt(NestedField::fieldId).toArray())
              .withMetrics(metrics(rows, key))
              .build());
    }
    delta.commit();
  }

  private void deletePositions(RowDelta delta, DataFile target) {
    PartitionSpec spec = table.specs().get(target.specId());
    FileMetadata.Builder file = deleteFile(spec, target.partition(), version >= 3 ? ".puffin" : ".parquet");
    if (version >= 3) {
      if (!withVectors.add(target.location())) return;
      file.withReferencedDataFile(target.location()).withContentOffset(4 + files).withContentSizeInBytes(44);
    } else if (seeds.oneIn(3)) {
      file.withReferencedDataFile(target.location());
    } else if (seeds.oneIn(2)) {
      ByteBuffer path = Conversions.toByteBuffer(Types.StringType.get(), target.location());
      Map<Integer, ByteBuffer> bounds = Map.of(MetadataColumns.DELETE_FILE_PATH.fieldId(), path);
      file.withMetrics(new Metrics(1L, null, null, null, null, bounds, bounds));
    }
    delta.addDeletes(file.ofPositionDeletes().build());
  }
}
