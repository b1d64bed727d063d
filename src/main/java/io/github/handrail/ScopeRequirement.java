package io.github.handrail;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Scopes that a request must have. They match exactly: no wildcards and no case folding. */
public final class ScopeRequirement {
  // Each clause must be met, by any one of its scopes.
  private final String[][] clauses;

  private ScopeRequirement(String[][] clauses) {
    this.clauses = clauses;
  }

  /**
   * Requires at least one of the scopes.
   *
   * @throws IllegalArgumentException if there is none, or one is blank
   */
  public static ScopeRequirement anyOf(String... scopes) {
    return new ScopeRequirement(new String[][] {checked(scopes)});
  }

  /**
   * Requires every one of the scopes.
   *
   * @throws IllegalArgumentException if there is none, or one is blank
   */
  public static ScopeRequirement allOf(String... scopes) {
    return new ScopeRequirement(
        Arrays.stream(checked(scopes)).map(scope -> new String[] {scope}).toArray(String[][]::new));
  }

  /** Requires nothing, on purpose. It satisfies {@link Registry.Builder#requireScopes}. */
  public static ScopeRequirement none() {
    return new ScopeRequirement(new String[0][]);
  }

  /** Returns the requirement as lists, from each of which a request needs one scope. */
  public List<List<String>> clauses() {
    return Arrays.stream(clauses).map(List::of).toList();
  }

  private static String[] checked(String[] scopes) {
    if (scopes.length == 0) {
      throw new IllegalArgumentException(
          "A scope requirement cannot be empty: name a scope, or use none() for no check");
    }
    for (String scope : scopes) {
      if (scope.isBlank()) {
        throw new IllegalArgumentException("A required scope cannot be blank: give it a name");
      }
    }
    return scopes.clone();
  }

  static @Nullable ScopeRequirement both(
      @Nullable ScopeRequirement a, @Nullable ScopeRequirement b) {
    if (a == null || b == null) {
      return a == null ? b : a;
    }
    String[][] clauses = Arrays.copyOf(a.clauses, a.clauses.length + b.clauses.length);
    System.arraycopy(b.clauses, 0, clauses, a.clauses.length, b.clauses.length);
    return new ScopeRequirement(clauses);
  }

  boolean isMetBy(Set<String> granted) {
    for (String[] clause : clauses) {
      if (!containsAny(granted, clause)) {
        return false;
      }
    }
    return true;
  }

  private static boolean containsAny(Set<String> granted, String[] clause) {
    for (String scope : clause) {
      if (granted.contains(scope)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    if (clauses.length == 0) {
      return "none";
    }
    return Arrays.stream(clauses)
        .map(clause -> "anyOf" + Arrays.toString(clause))
        .collect(Collectors.joining(" and "));
  }
}
