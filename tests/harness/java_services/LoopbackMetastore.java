import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** LoopbackMetastore PORT WAREHOUSE: Hive's metastore, whose own launcher listens on every interface. */
public class LoopbackMetastore {
  public static void main(String[] arguments) throws Exception {
    HiveConf settings = new HiveConf();
    settings.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    settings.set("datanucleus.schema.autoCreateAll", "true");
    settings.set("hive.metastore.schema.verification", "false");
    settings.set("hive.metastore.disallow.incompatible.col.type.changes", "false");
    settings.set("hive.metastore.warehouse.dir", arguments[1]);
    var handler = RetryingHMSHandler.getProxy(settings, new HiveMetaStore.HMSHandler("metastore", settings), false);
    var socket = new TServerSocket(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])));
    new TThreadPoolServer(new TThreadPoolServer.Args(socket).processor(new TSetIpAddressProcessor<>(handler))).serve();
  }
}
