<!-- Compression codecs in pure Java. Hadoop's own codecs require native libraries. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hbrun</groupId>
  <artifactId>local-hbase-codecs</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <profiles>
    <profile>
      <id>codecs</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.hbase</groupId><artifactId>hbase-compression-aircompressor</artifactId><version>2.6.1</version>
          <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
        </dependency>
        <dependency><groupId>io.airlift</groupId><artifactId>aircompressor</artifactId><version>2.0.3</version></dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
