package example.calllog;

import static java.time.ZoneOffset.UTC;

import java.io.IOException;
import java.time.Instant;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** Phone records. The row key is {@code <phone>_<Long.MAX_VALUE - millis>}, so scans return the newest call first. */
public final class CallLogDao {
  private static final byte[] FAMILY = Bytes.toBytes("cf");
  private static final byte[] DNUM = Bytes.toBytes("dnum");
  private static final byte[] LENGTH = Bytes.toBytes("length");
  private static final byte[] TYPE = Bytes.toBytes("type");
  private static final byte[] DATE = Bytes.toBytes("date");
  private static final DateTimeFormatter DATE_FORMAT = DateTimeFormatter.ofPattern("yyyyMMddHHmmss").withZone(UTC);

  private final Connection connection;
  private final TableName tableName;

  public CallLogDao(Connection connection, TableName tableName) {
    this.connection = connection;
    this.tableName = tableName;
  }

  public void saveCalls(List<Call> calls) throws IOException {
    try (var mutator = connection.getBufferedMutator(tableName)) {
      for (var call : calls) {
        mutator.mutate(new Put(buildRowKey(call.phone(), call.at()))
            .addColumn(FAMILY, DNUM, Bytes.toBytes(call.dnum()))
            .addColumn(FAMILY, LENGTH, Bytes.toBytes(Integer.toString(call.length())))
            .addColumn(FAMILY, TYPE, Bytes.toBytes(Integer.toString(call.type())))
            .addColumn(FAMILY, DATE, Bytes.toBytes(DATE_FORMAT.format(call.at()))));
      }
    }
  }

  public List<Call> findCallsInMonth(String phone, YearMonth month) throws IOException {
    var monthStart = month.atDay(1).atStartOfDay(UTC);
    // Later times have lower keys, so the start row is exclusive and the stop row is inclusive.
    return scanCalls(new Scan()
        .withStartRow(buildRowKey(phone, monthStart.plusMonths(1).toInstant()), false)
        .withStopRow(buildRowKey(phone, monthStart.toInstant()), true));
  }

  public List<Call> findCallsOfType(String phone, int type) throws IOException {
    // Unlike a PrefixFilter, setStartStopRowForPrefixScan sets the bounds of the scan.
    return scanCalls(new Scan()
        .setStartStopRowForPrefixScan(Bytes.toBytes(phone + "_"))
        .setFilter(new SingleColumnValueFilter(FAMILY, TYPE, CompareOperator.EQUAL, Bytes.toBytes(Integer.toString(type)))));
  }

  private List<Call> scanCalls(Scan scan) throws IOException {
    try (var table = connection.getTable(tableName); var scanner = table.getScanner(scan)) {
      var calls = new ArrayList<Call>();
      scanner.forEach(result -> calls.add(parseCall(result)));
      return calls;
    }
  }

  private static byte[] buildRowKey(String phone, Instant at) {
    return Bytes.toBytes(phone + "_" + (Long.MAX_VALUE - at.toEpochMilli()));
  }

  private static Call parseCall(Result result) {
    var keyFields = Bytes.toString(result.getRow()).split("_");
    return new Call(
        keyFields[0],
        Bytes.toString(result.getValue(FAMILY, DNUM)),
        Integer.parseInt(Bytes.toString(result.getValue(FAMILY, LENGTH))),
        Integer.parseInt(Bytes.toString(result.getValue(FAMILY, TYPE))),
        Instant.ofEpochMilli(Long.MAX_VALUE - Long.parseLong(keyFields[1])));
  }
}
