package example.mapreduce;

import java.io.IOException;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableMapper;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Reads pages by URL, and writes one row per keyword with the cells {@code page:<url> = <rank>##<c>}. */
public final class InvertedIndexJob extends Configured implements Tool {
  private static final byte[] FAMILY = Bytes.toBytes("page");
  private static final byte[] KEYWORD = Bytes.toBytes("key");
  private static final byte[] RANK = Bytes.toBytes("rank");
  private static final byte[] C = Bytes.toBytes("c");

  public static final class KeywordMapper extends TableMapper<ImmutableBytesWritable, Put> {
    @Override
    protected void map(ImmutableBytesWritable url, Result page, Context context) throws IOException, InterruptedException {
      var keyword = getText(page, KEYWORD).strip();
      var rank = page.getValue(FAMILY, RANK);
      if (keyword.isEmpty() || rank == null) {
        return;
      }
      var entry = Bytes.toDouble(rank) + "##" + getText(page, C);
      var put = new Put(Bytes.toBytes(keyword)).addColumn(FAMILY, url.copyBytes(), Bytes.toBytes(entry));
      context.write(new ImmutableBytesWritable(put.getRow()), put);
    }

    private static String getText(Result page, byte[] qualifier) {
      return page.containsColumn(FAMILY, qualifier) ? Bytes.toString(page.getValue(FAMILY, qualifier)) : "";
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    if (args.length != 2) {
      throw new IllegalArgumentException("usage: InvertedIndexJob SOURCE_TABLE INDEX_TABLE");
    }
    var job = Job.getInstance(getConf(), "inverted index");
    job.setJarByClass(InvertedIndexJob.class);
    var scan = new Scan().addFamily(FAMILY).setCacheBlocks(false);
    TableMapReduceUtil.initTableMapperJob(args[0], scan, KeywordMapper.class, ImmutableBytesWritable.class, Put.class, job);
    TableMapReduceUtil.initTableReducerJob(args[1], null, job);
    // HBase merges the puts of one keyword into one row, so the job needs no reduce phase.
    job.setNumReduceTasks(0);
    return job.waitForCompletion(true) ? 0 : 1;
  }

  void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(HBaseConfiguration.create(), this, args));
  }
}
