package io.github.handrail.soak;

import io.github.handrail.RequestContext;

/** Two tenants, each with a database of its own on the same server. */
final class Tenants {
  static final int COUNT = 2;

  /** The only tenant with a file store, because the example's sweep names no tenant. */
  static final int WITH_FILES = 0;

  private Tenants() {}

  static int of(RequestContext request) {
    return request.org().map(org -> Integer.parseInt(org.id())).orElse(WITH_FILES);
  }

  static String database(int tenant) {
    return "tenant" + tenant;
  }

  static String url(String serverUrl, int tenant) {
    return serverUrl.replace("/postgres?", "/" + database(tenant) + "?");
  }
}
