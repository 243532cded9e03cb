package example;

import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/** Reads standard input and writes standard output as JSON Lines, in UTF-8. */
public final class JsonLines {
  private static final JsonMapper MAPPER = new JsonMapper();

  private JsonLines() {}

  public static <T> List<T> readRecords(Class<T> type) {
    return MAPPER.readerFor(type).<T>readValues(System.in).readAll();
  }

  public static void printRecord(Record record) {
    System.out.writeBytes(MAPPER.writeValueAsBytes(record));
    System.out.println();
  }
}
