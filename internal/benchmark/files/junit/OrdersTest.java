import static org.apache.hadoop.hbase.util.Bytes.toBytes;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.junit.AfterClass;
import org.junit.BeforeClass;
import org.junit.Test;

/** A typical test class of an application. Each test creates, uses and deletes a table. */
public class OrdersTest {
  private static final byte[] FAMILY = toBytes("f");
  private static final byte[] QUALIFIER = toBytes("total");
  private static final int ROW_COUNT = 100;

  private static HBaseTestingUtility miniCluster;
  private static Connection connection;

  @BeforeClass
  public static void openConnection() throws Exception {
    Configuration conf = HBaseConfiguration.create();
    if (Boolean.getBoolean("useMiniCluster")) {
      for (String name : List.of("master.hostname", "master.ipc.address", "unsafe.regionserver.hostname", "regionserver.ipc.address")) {
        conf.set("hbase." + name, "localhost");
      }
      // The default of 30 s is too short on a loaded machine.
      conf.setInt("hbase.master.start.timeout.localHBaseCluster", 300_000);
      miniCluster = new HBaseTestingUtility(conf);
      miniCluster.startMiniCluster();
    } else {
      conf.addResource(new Path(System.getenv("HBASE_CONF_DIR"), "hbase-site.xml"));
    }
    connection = ConnectionFactory.createConnection(conf);
  }

  @AfterClass
  public static void closeConnection() throws Exception {
    connection.close();
    if (miniCluster != null) {
      miniCluster.shutdownMiniCluster();
    }
  }
{{range $index, $_ := .}}
  @Test
  public void testTable{{$index}}() throws Exception {
    checkTable(TableName.valueOf("orders{{$index}}"));
  }
{{end}}
  private static void checkTable(TableName name) throws Exception {
    try (Admin admin = connection.getAdmin(); Table table = connection.getTable(name)) {
      admin.createTable(TableDescriptorBuilder.newBuilder(name).setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY)).build());
      List<Put> puts = new ArrayList<>();
      for (int i = 0; i < ROW_COUNT; i++) {
        puts.add(new Put(toBytes(i)).addColumn(FAMILY, QUALIFIER, toBytes(10 * i)));
      }
      table.put(puts);
      assertArrayEquals(toBytes(70), table.get(new Get(toBytes(7))).getValue(FAMILY, QUALIFIER));
      table.delete(new Delete(toBytes(7)));
      assertFalse(table.exists(new Get(toBytes(7))));
      try (ResultScanner scanner = table.getScanner(new Scan())) {
        assertEquals(ROW_COUNT - 1, scanner.next(ROW_COUNT).length);
      }
      admin.disableTable(name);
      admin.deleteTable(name);
    }
  }
}
