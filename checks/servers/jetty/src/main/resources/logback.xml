<?xml version="1.0" encoding="UTF-8"?>
<!-- Standard output has a line for each note. Standard error has the warnings, and so should stay empty. -->
<configuration>
  <appender name="notes" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>note %message %mdc{text}%n</pattern>
    </encoder>
  </appender>
  <appender name="warnings" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%level %logger: %message%n</pattern>
    </encoder>
  </appender>

  <logger name="dev.gosched.servers.jetty.Notes" level="INFO" additivity="false">
    <appender-ref ref="notes"/>
  </logger>
  <root level="WARN">
    <appender-ref ref="warnings"/>
  </root>
</configuration>
