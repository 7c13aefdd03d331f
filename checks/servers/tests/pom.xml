<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.gosched</groupId>
    <artifactId>gosched-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>gosched-server-tests</artifactId>
  <description>Runs the servers beside it under the agent. checks/servers/test provides PostgreSQL and Redis.</description>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The clients share the cores with the server, so they do without the optimising compiler. -->
          <argLine>-XX:TieredStopAtLevel=1</argLine>
          <!-- The number of cold starts is open, and each test has a time limit of its own. -->
          <forkedProcessTimeoutInSeconds>0</forkedProcessTimeoutInSeconds>
          <systemPropertyVariables>
            <gosched.home>${maven.multiModuleProjectDirectory}</gosched.home>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
