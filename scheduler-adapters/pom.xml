<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.jrun</groupId>
    <artifactId>jrun-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>scheduler-adapters</artifactId>
  <description>Finds the hosts, and says how to start an agent on one</description>

  <dependencies>
    <dependency>
      <groupId>dev.jrun</groupId>
      <artifactId>posix</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-exec</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.mwiede</groupId>
      <artifactId>jsch</artifactId>
    </dependency>
  </dependencies>
</project>
