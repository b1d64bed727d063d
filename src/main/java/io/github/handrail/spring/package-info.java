/**
 * Spring support. Under Spring Boot, {@link io.github.handrail.spring.HandrailAutoConfiguration}
 * makes a registry and registers the handler beans; without Boot, give {@link
 * io.github.handrail.spring.SpringTransactions} to the builder. Spring itself is the application's
 * dependency.
 */
@NullMarked
package io.github.handrail.spring;

import org.jspecify.annotations.NullMarked;
