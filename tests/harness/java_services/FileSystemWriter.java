import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.types.Types;

/**
 * FileSystemWriter ENDPOINT WAREHOUSE TASK [COMMITS], with the key in the AWS_* variables. The task "create" makes the
 * table race.rows, and "read" prints its files. Any other is a writer's name: it says "ready", waits for a line, and
 * prints the file of each commit that is acknowledged.
 */
public class FileSystemWriter {
  public static void main(String[] arguments) throws Exception {
    Configuration settings = new Configuration();
    settings.set("fs.s3a.endpoint", arguments[0]);
    settings.set("fs.s3a.path.style.access", "true");
    settings.set("fs.s3a.access.key", System.getenv("AWS_ACCESS_KEY_ID"));
    settings.set("fs.s3a.secret.key", System.getenv("AWS_SECRET_ACCESS_KEY"));
    settings.set("fs.s3a.fast.upload.buffer", "array");
    HadoopCatalog catalog = new HadoopCatalog(settings, arguments[1]);
    TableIdentifier name = TableIdentifier.of("race", "rows");
    switch (arguments[2]) {
      case "create" -> catalog
          .buildTable(name, new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())))
          .withProperty("commit.retry.num-retries", "200")
          .withProperty("commit.retry.max-wait-ms", "500")
          .create();
      case "read" -> catalog.loadTable(name).newScan().planFiles().forEach(task -> say(task.file().location()));
      default -> write(catalog.loadTable(name), arguments[2], Integer.parseInt(arguments[3]));
    }
    System.exit(0);
  }

  private static void write(Table table, String writer, int commits) throws Exception {
    say("ready");
    System.in.read();
    for (int i = 0; i < commits; i++) {
      String path = "file:/elsewhere/" + writer + "-" + i + ".parquet";
      DataFile file =
          DataFiles.builder(PartitionSpec.unpartitioned()).withPath(path).withFileSizeInBytes(9).withRecordCount(1).build();
      try {
        table.newFastAppend().appendFile(file).commit();
        say(path);
      } catch (RuntimeException error) {
        System.err.println(error);
      }
    }
  }

  private static void say(String line) {
    System.out.println(line);
  }
}
