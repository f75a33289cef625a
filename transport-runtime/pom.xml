<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.jrun</groupId>
    <artifactId>jrun-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>transport-runtime</artifactId>
  <description>Messages between Java ranks over UCX, verbs and TCP; fabric discovery; jrun-perf</description>

  <dependencies>
    <dependency>
      <groupId>dev.jrun</groupId>
      <artifactId>pmi</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Only the optimizing compiler makes a native call free of allocation. -->
          <argLine>--enable-native-access=ALL-UNNAMED -XX:+UseSerialGC</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
