import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletionException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Exercises a client through the API that versions 2.2 to 3.0 share. The arguments are the ZooKeeper
 * address, the RPC address, and tests as VERSION/REGISTRY/API.
 */
public final class ClientCheck {
  private static final byte[] FAMILY = toBytes("f");
  private static final byte[] ADDED_FAMILY = toBytes("g");
  private static final byte[] QUALIFIER = toBytes("q");
  private static final byte[] COUNTER_ROW = toBytes("counter");
  private static final byte[][] SPLIT_KEYS = {toBytes("c"), toBytes("m")};
  private static final String ALL_ROWS = "a:q=1 d:q=2 e:q=3 x:q=4";

  public static void main(String[] args) {
    for (int i = 2; i < args.length; i++) {
      String[] parts = args[i].split("/");
      Configuration conf = buildConfiguration(parts[1], args[0], args[1]);
      TableName name = TableName.valueOf("namespace" + i, "table");
      String message = "PASS";
      try {
        if (parts[2].equals("async")) {
          checkAsyncClient(conf, name);
        } else {
          checkBlockingClient(conf, name);
        }
      } catch (Exception | AssertionError failure) {
        failure.printStackTrace();
        message = failure.toString().replaceAll("\\s+", " ");
      }
      System.out.println("@suites\t" + args[i] + "\t" + message);
    }
    System.exit(0);
  }

  private static Configuration buildConfiguration(String registry, String zooKeeperAddress, String rpcAddress) {
    Configuration conf = HBaseConfiguration.create();
    String[] zooKeeper = zooKeeperAddress.split(":");
    conf.set("hbase.zookeeper.quorum", zooKeeper[0]);
    conf.set("hbase.zookeeper.property.clientPort", zooKeeper[1]);
    conf.set("hbase.masters", rpcAddress);
    conf.set("hbase.client.bootstrap.servers", rpcAddress);
    conf.setInt("hbase.client.retries.number", 3);
    // Version 2.2 has only ZooKeeper, under another class name.
    if (!org.apache.hadoop.hbase.util.VersionInfo.getVersion().startsWith("2.2.")) {
      conf.set("hbase.client.registry.impl", "org.apache.hadoop.hbase.client." + registry);
    }
    if (!registry.startsWith("ZK")) {
      // A client that falls back to ZooKeeper must fail.
      conf.set("zookeeper.znode.parent", "/absent");
    }
    return conf;
  }

  private static void checkBlockingClient(Configuration conf, TableName name) throws Exception {
    try (Connection connection = ConnectionFactory.createConnection(conf);
        Admin admin = connection.getAdmin();
        Table table = connection.getTable(name)) {
      admin.createNamespace(NamespaceDescriptor.create(name.getNamespaceAsString()).build());
      admin.createTable(buildDescriptor(name), SPLIT_KEYS);
      assertThrows(TableExistsException.class, () -> admin.createTable(buildDescriptor(name)));
      assertEquals(List.of(name), Arrays.asList(admin.listTableNamesByNamespace(name.getNamespaceAsString())));
      assertEquals(3, connection.getRegionLocator(name).getAllRegionLocations().size());
      assertEquals(1, admin.getClusterMetrics().getLiveServerMetrics().size());

      table.put(buildPuts());
      assertEquals("d:q=2", formatResults(List.of(table.get(new Get(toBytes("d"))))));
      assertEquals("x:q=4 a:q=1", formatResults(Arrays.asList(table.get(buildGets()))));
      assertEquals(ALL_ROWS, formatResults(table.getScanner(new Scan().setCaching(1))));
      assertEquals("x:q=4 e:q=3", formatResults(table.getScanner(new Scan().setReversed(true).setLimit(2))));
      assertEquals("e:q=3 x:q=4", formatResults(table.getScanner(buildFilteredScan())));

      assertEquals(false, table.checkAndMutate(toBytes("a"), FAMILY).qualifier(QUALIFIER).ifNotExists().thenPut(buildPut("a", "0")));
      assertEquals(true, table.checkAndMutate(toBytes("a"), FAMILY).qualifier(QUALIFIER).ifEquals(toBytes("1")).thenPut(buildPut("a", "5")));
      assertEquals("a:q=56", formatResults(List.of(table.append(buildAppend()))));
      table.incrementColumnValue(COUNTER_ROW, FAMILY, QUALIFIER, 40);
      assertEquals(42L, table.incrementColumnValue(COUNTER_ROW, FAMILY, QUALIFIER, 2));
      table.mutateRow(buildRowMutations());
      table.delete(new Delete(COUNTER_ROW));
      admin.flush(name);
      assertEquals("a:q=56 d:r=7 e:q=3 x:q=4", formatResults(table.getScanner(new Scan())));

      admin.addColumnFamily(name, ColumnFamilyDescriptorBuilder.of(ADDED_FAMILY));
      assertEquals(2, admin.getDescriptor(name).getColumnFamilyCount());
      admin.disableTable(name);
      assertEquals(true, admin.isTableDisabled(name));
      admin.truncateTable(name, true);
      assertEquals("", formatResults(table.getScanner(new Scan())));
      admin.disableTable(name);
      admin.deleteTable(name);
      assertEquals(false, admin.tableExists(name));
      assertThrows(TableNotFoundException.class, () -> admin.getDescriptor(name));
      admin.deleteNamespace(name.getNamespaceAsString());
    }
  }

  private static void checkAsyncClient(Configuration conf, TableName name) throws Exception {
    try (AsyncConnection connection = ConnectionFactory.createAsyncConnection(conf).join()) {
      AsyncAdmin admin = connection.getAdmin();
      AsyncTable<?> table = connection.getTable(name);
      admin.createNamespace(NamespaceDescriptor.create(name.getNamespaceAsString()).build()).join();
      admin.createTable(buildDescriptor(name), SPLIT_KEYS).join();
      assertThrows(TableExistsException.class, () -> admin.createTable(buildDescriptor(name)).join());
      assertEquals(List.of(name), admin.listTableNamesByNamespace(name.getNamespaceAsString()).join());
      assertEquals(3, connection.getRegionLocator(name).getAllRegionLocations().join().size());
      assertEquals(1, admin.getClusterMetrics().join().getLiveServerMetrics().size());

      table.putAll(buildPuts()).join();
      assertEquals("d:q=2", formatResults(List.of(table.get(new Get(toBytes("d"))).join())));
      assertEquals("x:q=4 a:q=1", formatResults(table.getAll(buildGets()).join()));
      assertEquals(ALL_ROWS, formatResults(table.getScanner(new Scan().setCaching(1))));
      assertEquals("x:q=4 e:q=3", formatResults(table.scanAll(new Scan().setReversed(true).setLimit(2)).join()));
      assertEquals("e:q=3 x:q=4", formatResults(table.scanAll(buildFilteredScan()).join()));

      assertEquals(false, table.checkAndMutate(toBytes("a"), FAMILY).qualifier(QUALIFIER).ifNotExists().thenPut(buildPut("a", "0")).join());
      assertEquals(true, table.checkAndMutate(toBytes("a"), FAMILY).qualifier(QUALIFIER).ifEquals(toBytes("1")).thenPut(buildPut("a", "5")).join());
      assertEquals("a:q=56", formatResults(List.of(table.append(buildAppend()).join())));
      table.incrementColumnValue(COUNTER_ROW, FAMILY, QUALIFIER, 40).join();
      assertEquals(42L, table.incrementColumnValue(COUNTER_ROW, FAMILY, QUALIFIER, 2).join());
      table.mutateRow(buildRowMutations()).join();
      table.delete(new Delete(COUNTER_ROW)).join();
      admin.flush(name).join();
      assertEquals("a:q=56 d:r=7 e:q=3 x:q=4", formatResults(table.scanAll(new Scan()).join()));

      admin.addColumnFamily(name, ColumnFamilyDescriptorBuilder.of(ADDED_FAMILY)).join();
      assertEquals(2, admin.getDescriptor(name).join().getColumnFamilyCount());
      admin.disableTable(name).join();
      assertEquals(true, admin.isTableDisabled(name).join());
      admin.truncateTable(name, true).join();
      assertEquals("", formatResults(table.scanAll(new Scan()).join()));
      admin.disableTable(name).join();
      admin.deleteTable(name).join();
      assertEquals(false, admin.tableExists(name).join());
      assertThrows(TableNotFoundException.class, () -> admin.getDescriptor(name).join());
      admin.deleteNamespace(name.getNamespaceAsString()).join();
    }
  }

  private static TableDescriptor buildDescriptor(TableName name) {
    return TableDescriptorBuilder.newBuilder(name).setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY)).build();
  }

  private static Put buildPut(String row, String value) {
    return new Put(toBytes(row)).addColumn(FAMILY, QUALIFIER, toBytes(value));
  }

  private static List<Put> buildPuts() {
    return List.of(buildPut("x", "4"), buildPut("a", "1"), buildPut("e", "3"), buildPut("d", "2"));
  }

  private static List<Get> buildGets() {
    return List.of(new Get(toBytes("x")), new Get(toBytes("absent")), new Get(toBytes("a")));
  }

  private static Scan buildFilteredScan() {
    return new Scan().setFilter(new SingleColumnValueFilter(FAMILY, QUALIFIER, CompareOperator.GREATER, toBytes("2")));
  }

  private static Append buildAppend() {
    return new Append(toBytes("a")).addColumn(FAMILY, QUALIFIER, toBytes("6"));
  }

  private static RowMutations buildRowMutations() throws Exception {
    List<Mutation> mutations = new ArrayList<>();
    mutations.add(new Delete(toBytes("d")).addColumns(FAMILY, QUALIFIER));
    mutations.add(new Put(toBytes("d")).addColumn(FAMILY, toBytes("r"), toBytes("7")));
    return RowMutations.of(mutations);
  }

  /** Returns each cell as row:qualifier=value. */
  private static String formatResults(Iterable<Result> results) {
    StringJoiner text = new StringJoiner(" ");
    for (Result result : results) {
      for (Cell cell : result.isEmpty() ? new Cell[0] : result.rawCells()) {
        text.add(Bytes.toString(result.getRow()) + ":" + Bytes.toString(CellUtil.cloneQualifier(cell))
            + "=" + Bytes.toString(CellUtil.cloneValue(cell)));
      }
    }
    return text.toString();
  }

  private static void assertEquals(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new AssertionError("expected " + expected + ", actual " + actual);
    }
  }

  private interface Call {
    void run() throws Exception;
  }

  private static void assertThrows(Class<? extends Exception> expected, Call call) {
    Throwable actual = null;
    try {
      call.run();
    } catch (Exception e) {
      actual = e instanceof CompletionException ? e.getCause() : e;
    }
    if (!expected.isInstance(actual)) {
      throw new AssertionError("expected " + expected.getName() + ", actual " + actual, actual);
    }
  }
}
