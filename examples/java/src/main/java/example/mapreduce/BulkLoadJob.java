package example.mapreduce;

import java.io.IOException;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.HFileOutputFormat2;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Converts lines of {@code word<TAB>count} to HFiles, and bulk loads them. */
public final class BulkLoadJob extends Configured implements Tool {
  public static final class PutMapper extends Mapper<Text, Text, ImmutableBytesWritable, Put> {
    @Override
    protected void map(Text word, Text count, Context context) throws IOException, InterruptedException {
      var put = WordCountJob.buildPut(word, Integer.parseInt(count.toString()));
      context.write(new ImmutableBytesWritable(put.getRow()), put);
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    if (args.length != 3) {
      throw new IllegalArgumentException("usage: BulkLoadJob INPUT_FILE HFILE_DIRECTORY TABLE");
    }
    var hfileDirectory = new Path(args[1]);
    var tableName = TableName.valueOf(args[2]);
    var job = Job.getInstance(getConf(), "bulk load");
    job.setJarByClass(BulkLoadJob.class);
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    job.setMapperClass(PutMapper.class);
    job.setMapOutputKeyClass(ImmutableBytesWritable.class);
    job.setMapOutputValueClass(Put.class);
    FileOutputFormat.setOutputPath(job, hfileDirectory);
    try (var connection = ConnectionFactory.createConnection(getConf());
        var table = connection.getTable(tableName);
        var regionLocator = connection.getRegionLocator(tableName)) {
      HFileOutputFormat2.configureIncrementalLoad(job, table, regionLocator);
    }
    if (!job.waitForCompletion(true)) {
      return 1;
    }
    BulkLoadHFiles.create(getConf()).bulkLoad(tableName, hfileDirectory);
    return 0;
  }

  void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(HBaseConfiguration.create(), this, args));
  }
}
