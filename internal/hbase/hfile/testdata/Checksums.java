import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.fs.HFileSystem;
import org.apache.hadoop.hbase.io.hfile.*;

/** Reads files as a region server does, verifying checksums, which HBase's HFile tool does not. */
public class Checksums {
  public static void main(String[] files) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    for (String file : files) {
      try (HFile.Reader reader = HFile.createReader(new HFileSystem(conf, true), new Path(file), CacheConfig.DISABLED, true, conf)) {
        HFileScanner scanner = reader.getScanner(conf, false, true);
        for (boolean more = scanner.seekTo(); more; ) more = scanner.next();
      }
      System.out.println(file + (HFile.getAndResetChecksumFailuresCount() == 0 ? " is valid" : " is corrupt"));
    }
  }
}
