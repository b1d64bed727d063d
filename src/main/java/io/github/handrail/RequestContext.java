package io.github.handrail;

import static java.util.Objects.requireNonNull;

import io.github.handrail.internal.telemetry.Caller;
import io.github.handrail.internal.value.Checks;
import io.github.handrail.internal.value.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Who is calling. It is immutable, and the host builds it after authenticating the caller: Handrail
 * believes what it says. Its {@code toString} shows none of it.
 */
public final class RequestContext {
  private static final RequestContext ANONYMOUS = builder().build();

  final @Nullable String userId;
  final @Nullable Org org;
  final @Nullable Impersonation impersonation;
  final Caller caller;
  private final @Nullable String traceId;
  private final Set<String> scopes;
  private final Map<Class<?>, Object> attributes;

  private RequestContext(Builder builder) {
    userId = builder.userId;
    org = builder.org;
    impersonation = builder.impersonation;
    traceId = builder.traceId;
    Org other = impersonation == null ? null : impersonation.impersonatorOrg();
    caller =
        new Caller(
            traceId,
            userId,
            org == null ? null : org.id(),
            org == null ? null : org.type(),
            org == null ? null : org.role(),
            impersonation == null ? null : impersonation.kind(),
            impersonation == null ? null : impersonation.impersonatorId(),
            other == null ? null : other.id(),
            other == null ? null : other.type(),
            other == null ? null : other.role());
    scopes = Set.copyOf(builder.scopes);
    attributes = Map.copyOf(builder.attributes);
  }

  /** Returns a request with no user and no scopes. */
  public static RequestContext anonymous() {
    return ANONYMOUS;
  }

  /** Returns a builder that starts out anonymous. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns the user on whose behalf the call runs. */
  public Optional<String> userId() {
    return Optional.ofNullable(userId);
  }

  /** Returns the organisation in which the user acts. */
  public Optional<Org> org() {
    return Optional.ofNullable(org);
  }

  /** Returns who is really calling, if that is not the user. */
  public Optional<Impersonation> impersonation() {
    return Optional.ofNullable(impersonation);
  }

  /** Returns the granted scopes. */
  public Set<String> scopes() {
    return scopes;
  }

  /** Returns the host's own trace or correlation id. */
  public Optional<String> traceId() {
    return Optional.ofNullable(traceId);
  }

  /** Returns the attribute that was stored under exactly this type. */
  public <T> Optional<T> attribute(Class<T> type) {
    return Optional.ofNullable(type.cast(attributes.get(type)));
  }

  /**
   * A membership of an organisation or tenant.
   *
   * @param id the organisation
   * @param type its kind, in the host's terms
   * @param role the member's role in it
   */
  public record Org(String id, @Nullable String type, @Nullable String role) {
    /** Checks that the id is not blank. */
    public Org {
      Checks.notBlank(id, "org id");
    }
  }

  /**
   * Someone who acts as the user.
   *
   * @param kind the sort of impersonation, in the host's terms, such as {@code support}
   * @param impersonatorId the real caller
   * @param impersonatorOrg the real caller's own organisation
   */
  public record Impersonation(String kind, String impersonatorId, @Nullable Org impersonatorOrg) {
    /** Checks that the kind and the id are not blank. */
    public Impersonation {
      Checks.notBlank(kind, "impersonation kind");
      Checks.notBlank(impersonatorId, "impersonator id");
    }
  }

  /** Builds a {@link RequestContext}. Not thread-safe. */
  public static final class Builder {
    private @Nullable String userId;
    private @Nullable Org org;
    private @Nullable Impersonation impersonation;
    private @Nullable String traceId;
    private final List<String> scopes = new ArrayList<>();
    private final Map<Class<?>, Object> attributes = new HashMap<>();

    private Builder() {}

    /** Sets the user, guest or service. It reaches spans and logs, so prefer an opaque id. */
    public Builder userId(String userId) {
      this.userId = Checks.notBlank(userId, "userId");
      return this;
    }

    /** Sets the organisation in which the user acts. */
    public Builder org(String id, @Nullable String type, @Nullable String role) {
      this.org = new Org(id, type, role);
      return this;
    }

    /** Says that someone else acts as the user. See {@link Impersonation}. */
    public Builder impersonation(
        String kind, String impersonatorId, @Nullable Org impersonatorOrg) {
      this.impersonation = new Impersonation(kind, impersonatorId, impersonatorOrg);
      return this;
    }

    /** Adds granted scopes. */
    public Builder scopes(String... scopes) {
      return scopes(List.of(scopes));
    }

    /** Adds granted scopes. */
    public Builder scopes(Collection<String> scopes) {
      this.scopes.addAll(scopes);
      return this;
    }

    /**
     * Sets the id that results and logs carry in place of the span's. Null or blank, as from an
     * absent header, means none. Control characters are escaped.
     */
    public Builder traceId(@Nullable String traceId) {
      this.traceId = traceId == null || traceId.isBlank() ? null : Text.printable(traceId);
      return this;
    }

    /** Attaches an object of the host's, such as its user. It never reaches telemetry. */
    public <T> Builder attribute(Class<T> type, T value) {
      attributes.put(type, requireNonNull(type.cast(value), "value"));
      return this;
    }

    /** Returns the request. */
    public RequestContext build() {
      return new RequestContext(this);
    }
  }
}
