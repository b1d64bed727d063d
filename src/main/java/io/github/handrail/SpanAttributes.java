package io.github.handrail;

import static io.opentelemetry.api.common.AttributeKey.booleanKey;
import static io.opentelemetry.api.common.AttributeKey.stringKey;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import org.jspecify.annotations.Nullable;

/** What a span says: who called and how it ended, but never an input, output or exception text. */
final class SpanAttributes {
  private static final AttributeKey<String> HANDLER = stringKey("handrail.handler.name");
  private static final AttributeKey<String> STATUS = stringKey("handrail.status");
  private static final AttributeKey<String> ERROR_TYPE = stringKey("error.type");
  private static final AttributeKey<String> USER = stringKey("user.id");
  private static final AttributeKey<Boolean> IMPERSONATING = booleanKey("handrail.impersonating");
  private static final AttributeKey<String> KIND = stringKey("handrail.impersonation.kind");
  private static final AttributeKey<String> IMPERSONATOR = stringKey("handrail.impersonator.id");
  private static final OrgKeys ORG = new OrgKeys("handrail.org");
  private static final OrgKeys IMPERSONATOR_ORG = new OrgKeys("handrail.impersonator.org");

  private SpanAttributes() {}

  static void describe(
      Span span,
      String handler,
      RequestContext request,
      Status status,
      @Nullable String errorType) {
    set(span, HANDLER, handler);
    set(span, STATUS, status.name());
    set(span, ERROR_TYPE, errorType);
    set(span, USER, request.userId);
    ORG.describe(span, request.org);
    RequestContext.Impersonation impersonation = request.impersonation;
    if (impersonation != null) {
      span.setAttribute(IMPERSONATING, true);
      set(span, KIND, impersonation.kind());
      set(span, IMPERSONATOR, impersonation.impersonatorId());
      IMPERSONATOR_ORG.describe(span, impersonation.impersonatorOrg());
    }
  }

  private static void set(Span span, AttributeKey<String> key, @Nullable String value) {
    if (value != null) {
      span.setAttribute(key, value);
    }
  }

  private record OrgKeys(
      AttributeKey<String> id, AttributeKey<String> type, AttributeKey<String> role) {
    OrgKeys(String prefix) {
      this(stringKey(prefix + ".id"), stringKey(prefix + ".type"), stringKey(prefix + ".role"));
    }

    void describe(Span span, RequestContext.@Nullable Org org) {
      if (org != null) {
        set(span, id, org.id());
        set(span, type, org.type());
        set(span, role, org.role());
      }
    }
  }
}
