package example.mapreduce;

import java.io.IOException;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableMapper;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Writes one line per row of a table of 4-byte ints: the row key, a tab, and the values joined by {@code |}. */
public final class ExportJob extends Configured implements Tool {
  public static final class LineMapper extends TableMapper<Text, Text> {
    @Override
    protected void map(ImmutableBytesWritable row, Result result, Context context) throws IOException, InterruptedException {
      var values = result.listCells().stream()
          .map(cell -> Integer.toString(Bytes.toInt(CellUtil.cloneValue(cell))))
          .collect(Collectors.joining("|"));
      context.write(new Text(row.copyBytes()), new Text(values));
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    if (args.length != 2) {
      throw new IllegalArgumentException("usage: ExportJob TABLE OUTPUT_DIRECTORY");
    }
    var job = Job.getInstance(getConf(), "export");
    job.setJarByClass(ExportJob.class);
    // There is one mapper per region. The default reducer merges their output into one sorted file.
    TableMapReduceUtil.initTableMapperJob(args[0], new Scan().setCacheBlocks(false), LineMapper.class, Text.class, Text.class, job);
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(HBaseConfiguration.create(), this, args));
  }
}
