package io.github.handrail.spring;

import io.github.handrail.FailureException;
import io.github.handrail.Result;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;
import tools.jackson.databind.json.JsonMapper;

/**
 * Answers a {@link FailureException} with its problem. It comes before the application's advice,
 * whose catch-all would make a 500 of it, and gives way to a method that names this exception.
 */
record ProblemResponses(Map<ControllerAdviceBean, ExceptionHandlerMethodResolver> advice)
    implements HandlerExceptionResolver {

  /** Past the converters, so that no {@code Accept} header can replace the failure with a 406. */
  static void write(Result.Failure<?> failure, HttpServletResponse response) throws IOException {
    Map<String, Object> problem = new LinkedHashMap<>(failure.toProblem());
    HttpError exact = HttpError.behind(failure);
    if (exact != null) {
      problem.put("status", exact.code());
      problem.put("title", exact.phrase());
      exact
          .headers()
          .forEach((name, values) -> values.forEach(value -> response.addHeader(name, value)));
    }
    response.setStatus(exact != null ? exact.code() : failure.status().http());
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    response.getOutputStream().write(JsonMapper.shared().writeValueAsBytes(problem));
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception thrown) {
    if (!(thrown instanceof FailureException carrier)
        || response.isCommitted()
        || isHandledByName(handler instanceof HandlerMethod method ? method.getBeanType() : null)) {
      return null;
    }
    try {
      write(carrier.failure(), response);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new ModelAndView();
  }

  private boolean isHandledByName(@Nullable Class<?> controller) {
    return (controller != null && namesIt(new ExceptionHandlerMethodResolver(controller)))
        || advice.entrySet().stream()
            .anyMatch(
                one -> one.getKey().isApplicableToBeanType(controller) && namesIt(one.getValue()));
  }

  private static boolean namesIt(ExceptionHandlerMethodResolver methods) {
    return !Objects.equals(
        methods.resolveMethodByExceptionType(FailureException.class),
        methods.resolveMethodByExceptionType(RuntimeException.class));
  }
}
