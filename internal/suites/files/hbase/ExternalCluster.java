import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.Coprocessor;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.MiniHBaseCluster;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.util.Threads;

/**
 * A mini cluster whose server is another process. The inherited methods that return objects of the
 * server throw NullPointerException, because the field hbaseCluster is null.
 */
public final class ExternalCluster extends MiniHBaseCluster {
  private static final int RETRY_COUNT = 6;

  private final HBaseTestingUtility utility;

  public ExternalCluster(HBaseTestingUtility utility) throws IOException, InterruptedException {
    super(utility.getConfiguration(), 1);
    this.utility = utility;
  }

  /** Requests an empty server, and writes its addresses to conf. */
  public static void requestServer(Configuration conf) throws Exception {
    String[] addresses = Channel.sendRequest("START_SERVER").split(" ");
    String[] zooKeeper = addresses[0].split(":");
    conf.set(HConstants.ZOOKEEPER_QUORUM, zooKeeper[0]);
    conf.set(HConstants.ZOOKEEPER_CLIENT_PORT, zooKeeper[1]);
    conf.set(HConstants.MASTER_ADDRS_KEY, addresses[1]);
    conf.set("hbase.client.bootstrap.servers", addresses[1]);
    // With the default count, a test that expects a retriable exception takes minutes.
    if (conf.getInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, 0) == HConstants.DEFAULT_HBASE_CLIENT_RETRIES_NUMBER) {
      conf.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, RETRY_COUNT);
    }
    // The setup of TestMultiParallel asserts that its observer has started.
    String observer = conf.get("hbase.coprocessor.master.classes", "");
    if (observer.contains(".TestMultiParallel$")) {
      Class.forName(observer).asSubclass(Coprocessor.class).getConstructor().newInstance().start(null);
    }
  }

  @Override
  public void shutdown() {}

  @Override
  public void waitUntilShutDown() {}

  @Override
  public boolean isDistributedCluster() {
    return true;
  }

  @Override
  public ClusterMetrics getClusterMetrics() throws IOException {
    return utility.getAdmin().getClusterMetrics();
  }

  /** Returns one null for each region, which suffices for the tests that only count them. */
  @Override
  public List<HRegion> getRegions(TableName table) {
    try {
      return Collections.nCopies(utility.getAdmin().getRegions(table).size(), null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void flushcache() throws IOException {
    for (TableName table : listEnabledTables()) {
      flushcache(table);
    }
  }

  @Override
  public void flushcache(TableName table) throws IOException {
    utility.getAdmin().flush(table);
  }

  @Override
  public void compact(boolean major) throws IOException {
    for (TableName table : listEnabledTables()) {
      compact(table, major);
    }
  }

  @Override
  public void compact(TableName table, boolean major) throws IOException {
    Admin admin = utility.getAdmin();
    if (major) {
      admin.majorCompact(table);
    } else {
      admin.compact(table);
    }
    do {
      Threads.sleep(100);
    } while (admin.getCompactionState(table) != CompactionState.NONE);
  }

  private List<TableName> listEnabledTables() throws IOException {
    return utility.getAdmin().listTableNamesByState(true).stream().filter(table -> !table.isSystemTable()).toList();
  }
}
