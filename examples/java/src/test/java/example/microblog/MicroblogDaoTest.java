package example.microblog;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The tests share the tables of schema.yaml, so each test has its own users. */
class MicroblogDaoTest {
  @AutoClose private static Connection connection;
  private static MicroblogDao dao;

  @BeforeAll
  static void openConnection() throws IOException {
    // Without hbase-site.xml, the client would retry its default address for minutes.
    assertNotNull(System.getenv("HBASE_CONF_DIR"), "HBASE_CONF_DIR is not set; run: hbrun serve schema.yaml -- mvn test");
    connection = ConnectionFactory.createConnection();
    dao = new MicroblogDao(connection);
  }

  @Test
  void postReachesEveryFollower() throws IOException {
    var post = new Post("ann", 1551398401000L, "今天天气不错");
    dao.followUser("bob", "ann");
    dao.followUser("chen", "ann");
    dao.publishPost(post);

    assertEquals(List.of(post), dao.getTimeline("bob"));
    assertEquals(List.of(post), dao.getTimeline("chen"));
    assertEquals(List.of(), dao.getTimeline("ann"));
  }

  /** A fixture in schema.yaml makes xiaoming a follower of both authors. */
  @Test
  void timelineIsSortedByAuthorAndThenByTime() throws IOException {
    var morning = new Post("xiaohong", 1551398402000L, "早上好");
    var noon = new Post("xiaoqiang", 1551398403000L, "first snow");
    var evening = new Post("xiaohong", 1551398404000L, "晚安");
    for (var post : List.of(morning, noon, evening)) {
      dao.publishPost(post);
    }

    assertEquals(List.of(morning, evening, noon), dao.getTimeline("xiaoming"));
  }

  @Test
  void lateFollowerReceivesNoEarlierPosts() throws IOException {
    var laterPost = new Post("dana", 1551398406000L, "welcome");
    dao.publishPost(new Post("dana", 1551398405000L, "anyone there"));
    dao.followUser("eli", "dana");
    dao.publishPost(laterPost);

    assertEquals(List.of(laterPost), dao.getTimeline("eli"));
  }

  @Test
  void authorWithKeySeparatorIsRejected() {
    assertThrows(IllegalArgumentException.class, () -> new Post("ann_marie", 1551398407000L, "hello"));
  }
}
