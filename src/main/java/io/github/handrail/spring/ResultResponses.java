package io.github.handrail.spring;

import static java.util.Objects.requireNonNull;

import io.github.handrail.Result;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;

/**
 * Answers for a controller that returns a {@link Result}, alone or in an entity. A success's value
 * is written as if the controller had returned it.
 *
 * @param entities Spring's own handler of {@link ResponseEntity}
 */
record ResultResponses(HandlerMethodReturnValueHandler entities)
    implements HandlerMethodReturnValueHandler {

  private static final MethodParameter RETURNS_AN_ENTITY =
      new MethodParameter(
          ClassUtils.getMethod(ResponseEntity.class, "ofNullable", Object.class), -1);

  /** Goes just before the handler of entities, whose class differs between Spring's versions. */
  static List<HandlerMethodReturnValueHandler> addTo(List<HandlerMethodReturnValueHandler> given) {
    HandlerMethodReturnValueHandler entities =
        given.stream()
            .filter(one -> one.supportsReturnType(RETURNS_AN_ENTITY))
            .findFirst()
            .orElseThrow();
    List<HandlerMethodReturnValueHandler> handlers = new ArrayList<>(given);
    handlers.add(given.indexOf(entities), new ResultResponses(entities));
    return handlers;
  }

  @Override
  public boolean supportsReturnType(MethodParameter type) {
    return Result.class.isAssignableFrom(type.getParameterType())
        || entities.supportsReturnType(type);
  }

  @Override
  public void handleReturnValue(
      @Nullable Object returned,
      MethodParameter type,
      ModelAndViewContainer view,
      NativeWebRequest request)
      throws Exception {
    HttpServletResponse response =
        requireNonNull(request.getNativeResponse(HttpServletResponse.class));
    if (returned instanceof Result.Success<?> success) {
      if (success.replayed()) {
        response.setHeader("Idempotent-Replayed", "true");
      }
      // The method may have set a status of its own, for example with ResponseStatus.
      int status = response.getStatus() == 200 ? success.status().http() : response.getStatus();
      Object entity =
          success.value() instanceof ResponseEntity<?> own
              ? own
              : ResponseEntity.status(status).body(success.value());
      entities.handleReturnValue(entity, new EntityType(type), view, request);
    } else if (failureIn(returned) instanceof Result.Failure<?> failure) {
      view.setRequestHandled(true);
      ProblemResponses.write(failure, response);
    } else {
      entities.handleReturnValue(returned, type, view, request);
    }
  }

  /** An entity with an error status is the application's own answer to the failure. */
  private static @Nullable Object failureIn(@Nullable Object returned) {
    if (returned instanceof ResponseEntity<?> entity && entity.getStatusCode().isError()) {
      return null;
    }
    return returned instanceof HttpEntity<?> entity ? entity.getBody() : returned;
  }

  /** Shows {@code Result<T>} as an entity of {@code T}, which may decide how a list is written. */
  private static final class EntityType extends MethodParameter {
    private final Type entity;
    private final Class<?> controller;

    EntityType(MethodParameter result) {
      super(result);
      ResolvableType value =
          ResolvableType.forType(result.getGenericParameterType()).as(Result.class).getGeneric();
      entity =
          value.toClass() == ResponseEntity.class
              ? value.getType()
              : ResolvableType.forClassWithGenerics(ResponseEntity.class, value).getType();
      controller = result.getContainingClass();
    }

    @Override
    public Class<?> getContainingClass() {
      return controller;
    }

    @Override
    public Class<?> getParameterType() {
      return ResponseEntity.class;
    }

    @Override
    public Type getGenericParameterType() {
      return entity;
    }
  }
}
