package example.mapreduce;

import java.io.IOException;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableReducer;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Counts the words of a text file, and writes the counts with TableOutputFormat. */
public final class WordCountJob extends Configured implements Tool {
  public static final class CountReducer extends TableReducer<Text, IntWritable, NullWritable> {
    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context) throws IOException, InterruptedException {
      var total = 0;
      for (var count : counts) {
        total += count.get();
      }
      context.write(NullWritable.get(), buildPut(word, total));
    }
  }

  static Put buildPut(Text word, int count) {
    return new Put(word.copyBytes()).addColumn(Bytes.toBytes("info"), Bytes.toBytes("count"), Bytes.toBytes(count));
  }

  @Override
  public int run(String[] args) throws Exception {
    if (args.length != 2) {
      throw new IllegalArgumentException("usage: WordCountJob INPUT_FILE TABLE");
    }
    var job = Job.getInstance(getConf(), "word count");
    job.setJarByClass(WordCountJob.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    job.setMapperClass(TokenCounterMapper.class);
    job.setMapOutputKeyClass(Text.class);
    job.setMapOutputValueClass(IntWritable.class);
    job.setCombinerClass(IntSumReducer.class);
    TableMapReduceUtil.initTableReducerJob(args[1], CountReducer.class, job);
    return job.waitForCompletion(true) ? 0 : 1;
  }

  void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(HBaseConfiguration.create(), this, args));
  }
}
