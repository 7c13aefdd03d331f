<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.gosched</groupId>
    <artifactId>gosched-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>gosched</artifactId>
  <name>gosched</name>
  <description>The scheduler, its API and its agent. It sits in other people's JVMs, so it depends on nothing.</description>

  <dependencies>
    <dependency>
      <!-- Lets the linter check that every entry into a gate is closed. It is not needed at run time. -->
      <groupId>com.google.errorprone</groupId>
      <artifactId>error_prone_annotations</artifactId>
      <version>2.53.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- Has a working MDC, for the test of propagate, and keeps ArchUnit from warning that it has no logger. -->
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
      <version>2.0.17</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>gosched</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>--add-exports=java.base/jdk.internal.access=dev.gosched</arg>
                <arg>--add-exports=java.base/jdk.internal.misc=dev.gosched</arg>
                <arg>--add-exports=java.base/jdk.internal.vm=dev.gosched</arg>
                <arg>--add-exports=java.base/jdk.internal.vm.annotation=dev.gosched</arg>
              </compilerArgs>
            </configuration>
          </execution>
          <execution>
            <id>premain</id>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <release>8</release>
              <compilerArgs combine.self="override">
                <arg>-Xlint:all,-options,-classfile</arg>
                <arg>-proc:none</arg>
              </compilerArgs>
              <compileSourceRoots>
                <compileSourceRoot>${project.basedir}/src/premain/java</compileSourceRoot>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- These tests spend much of their time waiting. -->
          <forkCount>2</forkCount>
        </configuration>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <systemPropertyVariables>
                <gosched.switch>direct</gosched.switch>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <!-- Inflating its classes would slow every start. -->
            <compress>false</compress>
            <manifestEntries>
              <Premain-Class>dev.gosched.agent.Agent</Premain-Class>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- All but the slow tests again, on the JDK's own park and unpark. -->
    <profile>
      <id>park-path</id>
      <activation>
        <property>
          <name>full</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>park</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <excludedGroups>slow,once</excludedGroups>
                  <reportNameSuffix>park</reportNameSuffix>
                  <systemPropertyVariables>
                    <gosched.switch>park</gosched.switch>
                  </systemPropertyVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <id>release</id>
      <build>
        <plugins>
          <plugin>
            <!-- For the jar of sources. It comes after the compiler, which gives this directory a run of its own. -->
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>build-helper-maven-plugin</artifactId>
            <version>3.6.1</version>
            <executions>
              <execution>
                <phase>prepare-package</phase>
                <goals>
                  <goal>add-source</goal>
                </goals>
                <configuration>
                  <sources>src/premain/java</sources>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <configuration>
              <additionalOptions combine.children="append">
                <option>--add-exports=java.base/jdk.internal.access=dev.gosched</option>
                <option>--add-exports=java.base/jdk.internal.misc=dev.gosched</option>
                <option>--add-exports=java.base/jdk.internal.vm=dev.gosched</option>
                <option>--add-exports=java.base/jdk.internal.vm.annotation=dev.gosched</option>
              </additionalOptions>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
