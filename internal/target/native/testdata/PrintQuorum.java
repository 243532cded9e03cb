import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.zookeeper.ZKConfig;

/** Prints, for each configuration directory, the quorum and znode that HBase's client would use. */
public class PrintQuorum {
  public static void main(String[] directories) throws Exception {
    for (String directory : directories) {
      ClassLoader loader =
          new URLClassLoader(new URL[] {new File(directory).toURI().toURL()}, Configuration.class.getClassLoader());
      Configuration conf = new Configuration();
      conf.setClassLoader(loader);
      HBaseConfiguration.addHbaseResources(conf);
      String quorum = ZKConfig.getClientZKQuorumServersString(conf);
      if (quorum == null) {
        quorum = ZKConfig.getZKQuorumServersString(conf);
      }
      System.out.println(quorum.replaceAll("\\s", "") + conf.get("zookeeper.znode.parent"));
    }
  }
}
