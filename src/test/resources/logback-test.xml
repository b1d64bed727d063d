<?xml version="1.0" encoding="UTF-8"?>
<!-- Tests provoke errors on purpose, so the console is silent unless -Dlog=DEBUG or the like is given. -->
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <filter class="ch.qos.logback.classic.filter.ThresholdFilter">
      <level>${log:-OFF}</level>
    </filter>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <root level="${log:-WARN}">
    <appender-ref ref="console"/>
  </root>
</configuration>
