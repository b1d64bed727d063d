<?xml version="1.0" encoding="UTF-8"?>
<!-- Compares the public API of two JARs. Run it through .ci/api, which names them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.github.handrail</groupId>
  <artifactId>handrail-api-check</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <build>
    <directory>${project.basedir}/../../target/api</directory>
    <defaultGoal>japicmp:cmp</defaultGoal>
    <plugins>
      <plugin>
        <groupId>com.github.siom79.japicmp</groupId>
        <artifactId>japicmp-maven-plugin</artifactId>
        <version>0.27.0</version>
        <configuration>
          <oldVersion>
            <file>
              <path>${released.jar}</path>
            </file>
          </oldVersion>
          <newVersion>
            <file>
              <path>${current.jar}</path>
            </file>
          </newVersion>
          <parameter>
            <!-- The intended breaks since the last release, each with its reason. -->
            <excludes>
              <!-- The seam for transaction owners, which is not in the manual: commit returns a
                   typed outcome, and savepoint support is a capability. -->
              <exclude>io.github.handrail.Transactions$Handle</exclude>
              <exclude>io.github.handrail.Transactions$Definition</exclude>
            </excludes>

            <!-- What module-info.java exports, without subpackages. -->
            <includes>
              <include>io.github.handrail</include>
              <include>io.github.handrail.jta</include>
              <include>io.github.handrail.spring</include>
              <include>io.github.handrail.testing</include>
            </includes>
            <includeExclusively>true</includeExclusively>

            <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
            <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
            <!-- Other libraries' types are compared by name alone. -->
            <ignoreMissingClasses>true</ignoreMissingClasses>
            <onlyModified>true</onlyModified>
            <skipPomModules>false</skipPomModules>
          </parameter>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
