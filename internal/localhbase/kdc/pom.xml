<!-- Apache Kerby's KDC, in the version that Hadoop uses. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hbrun</groupId>
  <artifactId>local-kdc</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <profiles>
    <profile>
      <id>kdc</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.kerby</groupId>
          <artifactId>kerb-simplekdc</artifactId>
          <version>2.0.3</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
