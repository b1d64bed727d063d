package io.github.handrail.json;

import static io.github.handrail.keys.Outcomes.failed;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.handrail.InputError;
import io.github.handrail.Result;
import io.github.handrail.Status;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

/** A failure on the wire. */
class ProblemTest {
  @Test
  void writesAFailureAsAnRfc9457Problem() {
    Result<?> failure =
        Result.invalid(List.of(new InputError("/age", "Too low."))).withTraceId("t-1");

    assertThat(JsonMapper.shared().valueToTree(failure).toString().replace('"', '\''))
        .isEqualTo(
            "{'type':'about:blank','title':'Bad Request','status':400,'detail':'The input is invalid.',"
                + "'code':'VALIDATION_FAILED','retryable':false,'traceId':'t-1','errors':[{'pointer':'/age','detail':'Too low.'}]}");
  }

  @Test
  void keepsAdviceForTheDeveloperOutOfTheProblem() {
    var failure = failed(new Echo<Runnable>() {}.receive("{}"), Status.UNHANDLED_EXCEPTION);

    assertThat(failure.toProblem()).containsEntry("status", 500);
    assertThat(failure.toProblem().toString()).doesNotContain("Runnable");
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      OK,                  200,  0
      CREATED,             201,  0
      VALIDATION_FAILED,   400,  3
      UNAUTHENTICATED,     401, 16
      FORBIDDEN,           403,  7
      NOT_FOUND,           404,  5
      CONFLICT,            409, 10
      PAYLOAD_TOO_LARGE,   413,  8
      UNPROCESSABLE,       422,  9
      TOO_MANY_REQUESTS,   429,  8
      CANCELED,            499,  1
      UNHANDLED_EXCEPTION, 500, 13
      OUTCOME_UNKNOWN,     500,  2
      SERVICE_UNAVAILABLE, 503, 14
      """)
  void givesEachStatusItsHttpAndGrpcCode(Status status, int http, int grpc) {
    assertThat(status.http()).isEqualTo(http);
    assertThat(status.grpc()).isEqualTo(grpc);
  }
}
