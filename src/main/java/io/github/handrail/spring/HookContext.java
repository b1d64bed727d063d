package io.github.handrail.spring;

import java.util.TimeZone;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.SimpleTimeZoneAwareLocaleContext;
import org.springframework.context.i18n.TimeZoneAwareLocaleContext;
import org.springframework.security.concurrent.DelegatingSecurityContextRunnable;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolderStrategy;

/** Decorators that carry Spring's thread-bound context from a caller to its hook. */
final class HookContext {
  private HookContext() {}

  /** Copies the locale now, because a web request's own context ends with the request. */
  static Runnable withLocale(Runnable hook) {
    LocaleContext live = LocaleContextHolder.getLocaleContext();
    TimeZone zone = live instanceof TimeZoneAwareLocaleContext aware ? aware.getTimeZone() : null;
    LocaleContext copy =
        live == null ? null : new SimpleTimeZoneAwareLocaleContext(live.getLocale(), zone);
    return () -> {
      LocaleContext threadsOwn = LocaleContextHolder.getLocaleContext();
      LocaleContextHolder.setLocaleContext(copy);
      try {
        hook.run();
      } finally {
        LocaleContextHolder.setLocaleContext(threadsOwn);
      }
    };
  }

  /** Apart, so that the rest loads in an application that has no Spring Security. */
  static final class Security {
    private Security() {}

    /** Copies the context, because the caller may change its own, for example by logging out. */
    static Runnable withUser(SecurityContextHolderStrategy holder, Runnable hook) {
      if (holder.getClass().getSimpleName().equals("GlobalSecurityContextHolderStrategy")) {
        return hook; // All threads share one context, which a hook must not replace.
      }
      SecurityContext copy = holder.createEmptyContext();
      copy.setAuthentication(holder.getContext().getAuthentication());
      var delegating = new DelegatingSecurityContextRunnable(hook, copy);
      delegating.setSecurityContextHolderStrategy(holder);
      return delegating;
    }
  }
}
