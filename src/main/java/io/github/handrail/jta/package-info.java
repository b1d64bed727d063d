/**
 * JTA support, for Quarkus and Jakarta EE: give {@link io.github.handrail.jta.JtaTransactions} to
 * the registry's builder. The JTA API is the application's dependency.
 */
@NullMarked
package io.github.handrail.jta;

import org.jspecify.annotations.NullMarked;
