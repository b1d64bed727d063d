package io.github.handrail.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Sets Handrail up in a Boot test, whether a slice or the whole application, with every hook held.
 * Inject the {@link io.github.handrail.testing.TestRegistry} to run them. Those still held when the
 * next test begins are lost. It does not replace a {@code Registry} bean of the application's.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ImportAutoConfiguration
public @interface AutoConfigureHandrail {}
