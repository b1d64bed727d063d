package io.github.handrail.spring;

import io.github.handrail.CallOptions;
import io.github.handrail.RequestContext;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;

/** Fills a controller's {@link RequestContext} and {@link CallOptions} parameters. */
record CallParameters(Supplier<RequestContextProvider> requests)
    implements HandlerMethodArgumentResolver {
  @Override
  public boolean supportsParameter(MethodParameter parameter) {
    Class<?> type = parameter.getParameterType();
    return type == RequestContext.class || type == CallOptions.class;
  }

  @Override
  public Object resolveArgument(
      MethodParameter parameter,
      @Nullable ModelAndViewContainer view,
      NativeWebRequest request,
      @Nullable WebDataBinderFactory binders) {
    return parameter.getParameterType() == RequestContext.class
        ? requests.get().current()
        : CallOptions.defaults().withIdempotencyKey(unquoted(request.getHeader("Idempotency-Key")));
  }

  /** The header is specified as a quoted string, but many clients send the key bare. */
  private static @Nullable String unquoted(@Nullable String header) {
    if (header == null
        || header.length() < 2
        || !header.startsWith("\"")
        || !header.endsWith("\"")) {
      return header;
    }
    return header.substring(1, header.length() - 1);
  }
}
