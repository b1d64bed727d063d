/** A mutation pipeline whose result tells the truth about the commit. */
@SuppressWarnings("opens") // The schema packages hold no classes.
module io.github.handrail {
  requires transitive java.sql;
  requires transitive io.opentelemetry.api;
  requires transitive micrometer.core;
  requires transitive tools.jackson.databind;
  requires io.opentelemetry.context;
  requires org.slf4j;
  requires static brave;
  requires static com.fasterxml.jackson.databind;
  requires static jakarta.persistence;
  requires static jakarta.servlet;
  requires static jakarta.transaction;
  requires static jakarta.validation;
  requires static micrometer.tracing;
  requires static micrometer.tracing.bridge.otel;
  requires static org.hibernate.orm.core;
  requires static org.jspecify;
  requires static spring.aop;
  requires static spring.beans;
  requires static spring.boot;
  requires static spring.boot.autoconfigure;
  requires static spring.boot.sql;
  requires static spring.context;
  requires static spring.core;
  requires static spring.jdbc;
  requires static spring.orm;
  requires static spring.security.core;
  requires static spring.test;
  requires static spring.tx;
  requires static spring.web;
  requires static spring.webmvc;

  exports io.github.handrail;
  exports io.github.handrail.jta;
  exports io.github.handrail.spring;
  exports io.github.handrail.testing;

  opens io.github.handrail.spring;
  // Or else a migration tool could not find the DDL.
  opens io.github.handrail.schema.h2;
  opens io.github.handrail.schema.mariadb;
  opens io.github.handrail.schema.mysql;
  opens io.github.handrail.schema.postgresql;
  opens io.github.handrail.schema.sqlite;
}
