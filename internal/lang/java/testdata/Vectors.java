import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;

/**
 * Prints Java's results as test vectors for this package. With JDK 19 or later:
 *
 *   java Vectors.java 1 > vectors.tsv
 *
 * The argument multiplies the number of random cases.
 */
public class Vectors {
  static final Random random = new Random(1);
  static final HexFormat hex = HexFormat.of();

  static void printVector(Object... fields) {
    System.out.println(String.join("\t", Arrays.stream(fields).map(String::valueOf).toList()));
  }

  public static void main(String[] args) {
    int scale = Integer.parseInt(args[0]);
    printDoubleVectors(scale);
    printDecimalVectors(scale);
    for (String text : List.of("a", "user-473", "polygenelubricants", "\u00e9955", "\u7528\u6237", "\ud83d\ude00592")) {
      byte[] data = text.getBytes(StandardCharsets.UTF_8);
      printVector("hash", hex.formatHex(data), text.hashCode() + " " + Arrays.hashCode(data));
    }
    printFormatVectors(scale);
    printParseVectors();
  }

  static void printDoubleVectors(int scale) {
    List<Double> values = new ArrayList<>(List.of(0.0, -0.0, 1.0, 100.0, 1e-3, Math.nextDown(1e-3), 1e7, Math.nextDown(1e7),
      2e23, 1e23, 0.1 + 0.2, Double.MIN_NORMAL, Double.MAX_VALUE, Double.NaN, 1 / 0.0, -1 / 0.0));
    for (int i = 1; i <= 21 * scale; i++) {
      values.add(i * Double.MIN_VALUE);
      values.add(Double.longBitsToDouble(random.nextLong()));
      values.add(random.nextInt(1000) * Math.pow(10, random.nextInt(20) - 10));
      values.add(Math.scalb(1.0, random.nextInt(2098) - 1074));
    }
    for (double value : values) printVector("double", hex.toHexDigits(Double.doubleToLongBits(value)), value);
  }

  static void printDecimalVectors(int scale) {
    List<String> texts = new ArrayList<>(List.of("0", "-0.00", "0e3", "0.0000000", "1.50", "+.5", "5.", "127", "128", "-128", "-129",
      "0.000001", "0.0000001", "1E+2", "12.5e-9", "123456789012345678901234567890.5", "1e2147483648", "1e-2147483648",
      "", ".", "-", "1e", ".-5", "1.2.3", "1_0", " 1", "0x1", "NaN"));
    for (int i = 0; i < 10 * scale; i++) texts.add(BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(30) - 5).toString());
    for (String text : texts) {
      try {
        BigDecimal number = new BigDecimal(text);
        byte[] unscaled = number.unscaledValue().toByteArray();
        byte[] data = ByteBuffer.allocate(4 + unscaled.length).putInt(number.scale()).put(unscaled).array();
        printVector("decimal", text, hex.formatHex(data) + " " + number);
      } catch (NumberFormatException e) {
        printVector("decimal", text, "error");
      }
    }
  }

  static void printFormatVectors(int scale) {
    List<Instant> times = new ArrayList<>();
    for (String text : List.of("2019-12-29T00:00:00Z", "2021-01-02T12:00:00.007Z", "0000-03-01T01:02:03Z", "-0044-03-15T01:02:03Z", "+12345-06-07T08:09:10Z")) {
      times.add(Instant.parse(text));
    }
    for (int i = 0; i < 10 * scale; i++) times.add(Instant.ofEpochSecond(random.nextLong(4_000_000_000L), random.nextInt(1_000_000_000)));
    List<String> zones = List.of("Z", "Z", "+05:30", "-08:00", "-00:44:30");
    List<String> patterns = List.of("G GGGG y yy yyy yyyy yyyyy u uu uuuu Y YY YYYY Q QQ QQQ q M MM MMM MMMM L LLL",
      "w ww W D DD DDD d dd F E EEEE e ee eee a h hh K k H HH m mm s ss S SSS SSSSSSSSS A n",
      "X XX XXX XXXX XXXXX x xx xxx xxxx xxxxx Z 'o''clock' '' 'T'");
    for (int i = 0; i < times.size(); i++) {
      OffsetDateTime time = times.get(i).atOffset(ZoneOffset.of(zones.get(i % zones.size())));
      for (String pattern : patterns) {
        printVector("format", pattern, time.toEpochSecond(), time.getNano(), time.getOffset().getTotalSeconds(),
          DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).format(time));
      }
    }
  }

  static void printParseVectors() {
    String[][] cases = {
      {"yyyyMMddHHmmssSSS", "20190301102030045", "2019030110203004", "201903011020300456", "20191301102030045"},
      {"yyyy-MM-dd HH:mm", "2019-03-31 02:30", "2019-10-27 02:30", "2019-10-27 03:30", "2019-3-01 10:00", "2019-03-01 10:60", "19-03-01 10:00"},
      {"d/M/yy h:mm a", "1/3/19 12:05 AM", "31/12/99 12:05 PM", "1/3/19 1:05 pm", "1/3/19 13:05 PM"},
      {"EEE, dd MMM yyyy HH:mm:ss Z", "Fri, 01 Mar 2019 10:00:00 -0830", "Sat, 01 Mar 2019 10:00:00 +0000", "Fri, 01 MAR 2019 10:00:00 +0000"},
      {"yyyy-MM-dd'T'HH:mmXXX", "2019-03-01T10:00Z", "2019-03-01T10:00+05:30", "2019-03-01T10:00+0530", "2019-03-01T10:00+19:00"},
      {"yyyy-MM-dd HHX", "2019-03-01 10+05", "2019-03-01 10+0530"},
      {"yyyyDDD k", "2020366 24", "2019366 01"},
      {"MMMM d, y G Hmm", "March 1, 2019 AD 905", "March 1, 2019 AD 1905"},
      {"uuuu-MM-dd A", "2019-03-01 86399999", "+12345-03-01 0"},
    };
    for (String[] texts : cases) {
      for (String text : Arrays.copyOfRange(texts, 1, texts.length)) {
        DateTimeFormatter formatter = DateTimeFormatter.ofPattern(texts[0], Locale.ENGLISH).withZone(ZoneId.of("Europe/Berlin"));
        try {
          printVector("parse", texts[0], text, Instant.from(formatter.parse(text)).toEpochMilli());
        } catch (DateTimeException e) {
          printVector("parse", texts[0], text, "error");
        }
      }
    }
  }
}
