import java.nio.file.Files;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.Tag;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.*;
import org.apache.hadoop.hbase.regionserver.*;
import org.apache.hadoop.hbase.util.*;

/**
 * Writes the cells of generateMixedCells in reader_test.go with HBase's writer. Each argument is a path
 * whose name is COMPRESSION-ENCODING-VERSION-CHECKSUM-TAGS-ROW_COUNT.
 */
public class WriteFiles {
  static final KeyValue.Type[] TYPES = {KeyValue.Type.Put, KeyValue.Type.Put, KeyValue.Type.Delete, KeyValue.Type.Put, KeyValue.Type.DeleteColumn};
  static final long[] TIMESTAMPS = {1L << 60, 1700000000300L, 1700000000000L, 5};

  public static void main(String[] paths) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.setInt("hfile.index.block.max.size", 128); // several index levels
    conf.setInt("hfile.index.block.min.entries", 2);
    conf.setInt("io.storefile.bloom.block.size", 64); // bloom chunks between the data blocks
    for (String path : paths) {
      writeFile(conf, new Path(path));
    }
  }

  static void writeFile(Configuration conf, Path path) throws Exception {
    String[] options = path.getName().split("-");
    String tags = options[4];
    HFileContext context = new HFileContextBuilder().withBlockSize(1024).withBytesPerCheckSum(512)
        .withCompression(Compression.Algorithm.valueOf(options[0])).withDataBlockEncoding(DataBlockEncoding.valueOf(options[1]))
        .withChecksumType(ChecksumType.valueOf(options[3])).withIncludesTags(!tags.equals("absent"))
        .withCompressTags(tags.equals("compressed")).withIncludesMvcc(!tags.equals("absent")).build();
    StoreFileWriter writer = new StoreFileWriter.Builder(conf, CacheConfig.DISABLED, FileSystem.getLocal(conf).getRawFileSystem())
        .withFilePath(path).withBloomType(BloomType.ROWCOL).withFileContext(context).build();
    int index = 0;
    for (int row = 0; row < Integer.parseInt(options[5]); row++) {
      for (int column = 0; column <= row % 3; column++) {
        for (int version = row % 4; version < TIMESTAMPS.length; version++, index++) {
          String value = index == 1000 ? "large".repeat(120_000) : "v".repeat(index / 3 % 4 * 50) + index / 2;
          List<Tag> cellTags = tags.equals("absent") || index % 3 != 0 ? List.of()
              : List.of(new ArrayBackedTag(tags.equals("ttl") ? TagType.TTL_TAG_TYPE : TagType.ACL_TAG_TYPE, Bytes.toBytes(1L)));
          KeyValue cell = new KeyValue(Bytes.toBytes(String.format("%05d", row) + "k".repeat(row % 7 * 60)), Bytes.toBytes("family"),
              Bytes.toBytes("q".repeat(column * 2)), TIMESTAMPS[version], TYPES[index % TYPES.length], Bytes.toBytes(value), cellTags);
          cell.setSequenceId((long) index << index % 50);
          writer.append(cell);
        }
      }
    }
    writer.close();
    if (options[2].equals("2")) {
      convertToVersion2(conf, path, index);
    }
  }

  /** HBase 2 only reads version 2, which is version 3 without tags and with a shorter trailer. */
  static void convertToVersion2(Configuration conf, Path path, int expectedCellCount) throws Exception {
    java.nio.file.Path localPath = java.nio.file.Path.of(path.toString());
    byte[] file = Files.readAllBytes(localPath);
    Files.write(localPath, Bytes.add(Arrays.copyOf(file, file.length - 4096 + 208), new byte[] {3, 0, 0, 2}));
    try (HFile.Reader reader = HFile.createReader(FileSystem.getLocal(conf), path, conf)) {
      HFileScanner scanner = reader.getScanner(conf, false, true);
      int cellCount = 0;
      for (boolean hasCell = scanner.seekTo(); hasCell; hasCell = scanner.next()) cellCount++;
      if (cellCount != expectedCellCount) throw new AssertionError("HBase read " + cellCount + " cells of " + path);
    }
  }
}
