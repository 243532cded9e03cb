package example.microblog;

/** A post, with its time of publication in milliseconds since the Unix epoch. */
public record Post(String author, long millis, String text) {
  public Post {
    if (author.contains("_")) {
      throw new IllegalArgumentException("author \"" + author + "\" contains the row key separator _");
    }
  }
}
