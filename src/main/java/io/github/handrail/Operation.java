package io.github.handrail;

import java.util.Optional;

/**
 * A registered handler, as {@link Registry#operations()} lists it.
 *
 * @param name the handler's name
 * @param kind what it does with the database
 * @param scopes the scopes that it declares, or empty if it says nothing about them
 * @param inputType its input's class, without type arguments
 * @param outputType its output's class, without type arguments
 * @param jsonDispatch whether {@link Registry#dispatchJson} can call it
 * @param keyRequired whether a call needs an idempotency key
 */
public record Operation(
    String name,
    HandlerKind kind,
    Optional<ScopeRequirement> scopes,
    Class<?> inputType,
    Class<?> outputType,
    boolean jsonDispatch,
    boolean keyRequired) {}
