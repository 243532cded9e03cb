package example.calllog;

import example.JsonLines;
import java.io.IOException;
import java.time.YearMonth;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/** Saves the calls on standard input, or prints the matching calls of each phone number on standard input. */
public final class CallLogCli {
  private static final String USAGE = "usage: CallLogCli TABLE (import | month YYYY-MM | type TYPE)";

  void main(String[] args) throws IOException {
    var isImport = args.length == 2 && args[1].equals("import");
    if (!isImport && args.length != 3) {
      throw new IllegalArgumentException(USAGE);
    }
    try (var connection = ConnectionFactory.createConnection()) {
      var dao = new CallLogDao(connection, TableName.valueOf(args[0]));
      if (isImport) {
        dao.saveCalls(JsonLines.readRecords(Call.class));
        return;
      }
      for (String phone; (phone = IO.readln()) != null; ) {
        var calls = switch (args[1]) {
          case "month" -> dao.findCallsInMonth(phone, YearMonth.parse(args[2]));
          case "type" -> dao.findCallsOfType(phone, Integer.parseInt(args[2]));
          default -> throw new IllegalArgumentException(USAGE);
        };
        calls.forEach(JsonLines::printRecord);
      }
    }
  }
}
