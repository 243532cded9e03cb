<!-- The class path of the JUnit class, which is the same for the mini cluster and for hbrun serve. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hbrun</groupId>
  <artifactId>benchmark</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <profiles>
    <profile>
      <id>junit</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.hbase</groupId>
          <artifactId>hbase-testing-util</artifactId>
          <version>2.6.4</version>
          <exclusions>
            <exclusion><groupId>org.apache.hadoop</groupId><artifactId>hadoop-minikdc</artifactId></exclusion>
            <exclusion><groupId>javax.servlet</groupId><artifactId>servlet-api</artifactId></exclusion>
          </exclusions>
        </dependency>
        <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
