import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** Exchanges messages with the Go program, which selects the tests and owns the servers. */
final class Channel {
  private static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
  private static final FileOutputStream OUTPUT = new FileOutputStream(FileDescriptor.out);

  private Channel() {}

  /** Sends the message in one write, so that the tests' own output cannot split it. */
  static synchronized void sendMessage(String... fields) {
    try {
      OUTPUT.write(("@suites\t" + String.join("\t", fields) + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static synchronized String sendRequest(String... fields) {
    sendMessage(fields);
    return readLine();
  }

  /** Returns null if the Go program has exited. */
  static String readLine() {
    try {
      return INPUT.readLine();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
