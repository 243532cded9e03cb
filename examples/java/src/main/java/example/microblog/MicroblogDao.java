package example.microblog;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;

/** A microblog that copies the key of each new post to the inboxes of its author's followers. */
public final class MicroblogDao {
  private static final TableName POSTS = getTableName("tmblog");
  private static final TableName FOLLOWEES = getTableName("tfocus");
  private static final TableName FOLLOWERS = getTableName("tfans");
  private static final TableName INBOXES = getTableName("trcvbox");
  private static final byte[] FAMILY = Bytes.toBytes("f1");
  private static final byte[] CONTENT = Bytes.toBytes("cont");

  private final Connection connection;

  public MicroblogDao(Connection connection) {
    this.connection = connection;
  }

  public void followUser(String follower, String followee) throws IOException {
    addMember(FOLLOWEES, List.of(follower), followee);
    addMember(FOLLOWERS, List.of(followee), follower);
  }

  public void publishPost(Post post) throws IOException {
    var postKey = post.author() + "_" + post.millis();
    try (var posts = connection.getTable(POSTS)) {
      posts.put(new Put(Bytes.toBytes(postKey)).addColumn(FAMILY, CONTENT, Bytes.toBytes(post.text())));
    }
    addMember(INBOXES, getMembers(FOLLOWERS, post.author()), postKey);
  }

  /** Returns the posts in the inbox of {@code user}, sorted by author and then by time. */
  public List<Post> getTimeline(String user) throws IOException {
    var gets = getMembers(INBOXES, user).stream().map(postKey -> new Get(Bytes.toBytes(postKey))).toList();
    try (var posts = connection.getTable(POSTS)) {
      return Arrays.stream(posts.get(gets)).map(MicroblogDao::parsePost).toList();
    }
  }

  /** Adds {@code member} to each of {@code rows}. A row is a set, with one column per member. */
  private void addMember(TableName tableName, List<String> rows, String member) throws IOException {
    var memberBytes = Bytes.toBytes(member);
    try (var table = connection.getTable(tableName)) {
      table.put(rows.stream().map(row -> new Put(Bytes.toBytes(row)).addColumn(FAMILY, memberBytes, memberBytes)).toList());
    }
  }

  private List<String> getMembers(TableName tableName, String row) throws IOException {
    try (var table = connection.getTable(tableName)) {
      var result = table.get(new Get(Bytes.toBytes(row)).addFamily(FAMILY));
      return result.isEmpty()
          ? List.of()
          : result.listCells().stream().map(CellUtil::cloneQualifier).map(Bytes::toString).toList();
    }
  }

  private static Post parsePost(Result result) {
    var keyFields = Bytes.toString(result.getRow()).split("_");
    return new Post(keyFields[0], Long.parseLong(keyFields[1]), Bytes.toString(result.getValue(FAMILY, CONTENT)));
  }

  /** A scenario's tables are in a temporary namespace, so HBRUN_TABLE_* overrides {@code defaultName}. */
  private static TableName getTableName(String defaultName) {
    var variable = "HBRUN_TABLE_" + defaultName.toUpperCase(Locale.ROOT);
    return TableName.valueOf(System.getenv().getOrDefault(variable, defaultName));
  }
}
