# Turns this application into one for Spring Boot 3.5, with Brave in place of OpenTelemetry.
# Only Boot's own artifacts and package names change.
s|<version>4\.[0-9.]*</version>|<version>3.5.16</version>|
/<groupId>org.springframework.boot</{
  N
  s|boot\(</groupId>.*\)spring-boot-starter-security-test|security\1spring-security-test|
  s|starter-webmvc<|starter-web<|
  s|starter-webmvc-test<|starter-test<|
  s|starter-data-jpa-test<|test-autoconfigure<|
  s|spring-boot-micrometer-tracing-opentelemetry|spring-boot-actuator-autoconfigure|
}
s|tracing-bridge-otel|tracing-bridge-brave|
s|boot\.data\.jpa\.test\.autoconfigure|boot.test.autoconfigure.orm.jpa|
s|boot\.jdbc\.test\.autoconfigure|boot.test.autoconfigure.jdbc|
s|boot\.webmvc\.test\.autoconfigure|boot.test.autoconfigure.web.servlet|
