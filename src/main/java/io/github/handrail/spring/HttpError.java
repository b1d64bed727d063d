package io.github.handrail.spring;

import io.github.handrail.Result;
import io.github.handrail.Status;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;

/** The response that an exception asks for, by its type or by {@link ResponseStatus}. */
record HttpError(int code, HttpHeaders headers) {
  private static @Nullable HttpError of(Throwable thrown) {
    if (thrown instanceof ErrorResponse response) {
      return new HttpError(response.getStatusCode().value(), response.getHeaders());
    }
    ResponseStatus declared =
        AnnotatedElementUtils.findMergedAnnotation(thrown.getClass(), ResponseStatus.class);
    return declared == null ? null : new HttpError(declared.code().value(), HttpHeaders.EMPTY);
  }

  static Result.@Nullable Failure<?> failureFor(Throwable thrown) {
    HttpError error = of(thrown);
    return error == null || error.code < 400
        ? null
        : Result.failure(error.nearest(), error.name(), error.phrase() + ".");
  }

  /** Finds the exception that gave the failure its status, which may be only the nearest one. */
  static @Nullable HttpError behind(Result.Failure<?> failure) {
    return Stream.iterate(failure.cause().orElse(null), Objects::nonNull, Throwable::getCause)
        .limit(64) // Causes can form a circle.
        .map(HttpError::of)
        .filter(error -> error != null && error.name().equals(failure.code()))
        .filter(error -> error.code >= 400 && error.nearest() == failure.status())
        .findFirst()
        .orElse(null);
  }

  String phrase() {
    HttpStatus known = HttpStatus.resolve(code);
    return known == null ? "Error " + code : known.getReasonPhrase();
  }

  /** Spring renames its constants between versions, and a code must be stable. */
  private String name() {
    return nearest().http() == code ? nearest().name() : "HTTP_" + code;
  }

  private Status nearest() {
    return switch (code) {
      case 401 -> Status.UNAUTHENTICATED;
      case 403 -> Status.FORBIDDEN;
      case 404, 410 -> Status.NOT_FOUND;
      case 409, 412, 423 -> Status.CONFLICT;
      case 413 -> Status.PAYLOAD_TOO_LARGE;
      case 402, 422, 424 -> Status.UNPROCESSABLE;
      case 429 -> Status.TOO_MANY_REQUESTS;
      case 503, 504 -> Status.SERVICE_UNAVAILABLE;
      default -> code < 500 ? Status.VALIDATION_FAILED : Status.UNHANDLED_EXCEPTION;
    };
  }
}
