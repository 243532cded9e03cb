package example.microblog;

import example.JsonLines;
import java.io.IOException;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/** Runs the command {@code follow}, {@code publish} or {@code timeline} for each record of standard input. */
public final class MicroblogCli {
  record Follow(String follower, String followee) {}

  record User(String user) {}

  record TimelineEntry(String user, String author, long millis, String text) {}

  void main(String[] args) throws IOException {
    try (var connection = ConnectionFactory.createConnection()) {
      var dao = new MicroblogDao(connection);
      switch (String.join(" ", args)) {
        case "follow" -> {
          for (var follow : JsonLines.readRecords(Follow.class)) {
            dao.followUser(follow.follower(), follow.followee());
          }
        }
        case "publish" -> {
          for (var post : JsonLines.readRecords(Post.class)) {
            dao.publishPost(post);
          }
        }
        case "timeline" -> {
          for (var reader : JsonLines.readRecords(User.class)) {
            for (var post : dao.getTimeline(reader.user())) {
              JsonLines.printRecord(new TimelineEntry(reader.user(), post.author(), post.millis(), post.text()));
            }
          }
        }
        default -> throw new IllegalArgumentException("usage: MicroblogCli follow | publish | timeline");
      }
    }
  }
}
