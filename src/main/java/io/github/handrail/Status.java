package io.github.handrail;

/** The outcome of a call, with its HTTP and gRPC codes. */
public enum Status {
  /** Succeeded. */
  OK(200, 0, "OK"),
  /** Succeeded and made something new. */
  CREATED(201, 0, "Created"),
  /** The input is invalid. */
  VALIDATION_FAILED(400, 3, "Bad Request"),
  /** The caller is not known. */
  UNAUTHENTICATED(401, 16, "Unauthorized"),
  /** The caller may not do this. */
  FORBIDDEN(403, 7, "Forbidden"),
  /** The target does not exist. */
  NOT_FOUND(404, 5, "Not Found"),
  /** The call clashes with stored data or with another call. */
  CONFLICT(409, 10, "Conflict"),
  /** The input or the output is past a limit. */
  PAYLOAD_TOO_LARGE(413, 8, "Content Too Large"),
  /** The input is well formed, but the current state forbids it. */
  UNPROCESSABLE(422, 9, "Unprocessable Content"),
  /** A quota or rate limit was reached. */
  TOO_MANY_REQUESTS(429, 8, "Too Many Requests"),
  /** The caller cancelled, and the work stopped for it. */
  CANCELED(499, 1, "Client Closed Request"),
  /** The handler threw something unexpected, or misused the library. */
  UNHANDLED_EXCEPTION(500, 13, "Internal Server Error"),
  /** The commit may or may not have happened. */
  OUTCOME_UNKNOWN(500, 2, "Internal Server Error"),
  /** Something timed out, is down or is saturated. */
  SERVICE_UNAVAILABLE(503, 14, "Service Unavailable");

  private final int http;
  private final int grpc;
  private final String phrase;

  Status(int http, int grpc, String phrase) {
    this.http = http;
    this.grpc = grpc;
    this.phrase = phrase;
  }

  /** Returns the HTTP status code. */
  public int http() {
    return http;
  }

  /** Returns the number of the gRPC status code. */
  public int grpc() {
    return grpc;
  }

  String phrase() {
    return phrase;
  }
}
