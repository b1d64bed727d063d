package io.github.handrail.internal.value;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIgnoreType;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What a log must not show of one class: all of it, or these fields. A secret is what carries the
 * marker, what Jackson is told not to write, or what is named like one.
 */
record Secrets(boolean whole, Set<Field> fields) {
  private static final Secrets ALL = new Secrets(true, Set.of());
  private static final Pattern NOT_ALPHANUMERIC = Pattern.compile("[^\\p{L}\\p{N}]");
  private static final Pattern WORD_BREAK = Pattern.compile("\\P{L}|(?<=\\p{Ll})(?=\\p{Lu})");
  private static final Pattern SECRET_PART =
      Pattern.compile(
          "password|passwd|passphrase|passcode|secret|token|credential|authorization|cookie"
              + "|sessionid|cardnumber|(api|access|private|signing|encryption)key");

  /** These count only as whole words: "shipping" holds no PIN. */
  private static final Set<String> SECRET_WORDS =
      Set.of("pin", "pwd", "pass", "otp", "jwt", "cvv", "cvc", "ssn");

  /** A field, method or parameter, with the names that it may go by. */
  private record Member(AnnotatedElement element, Set<String> names) {
    static Member of(AnnotatedElement element, String name) {
      String plain = plain(name);
      Set<String> names = new HashSet<>(List.of(plain));
      names.add(plain.replaceFirst(element instanceof Method ? "^(get|set|is)" : "^is", ""));
      JsonProperty property = element.getAnnotation(JsonProperty.class);
      if (property != null && !property.value().isEmpty()) {
        names.add(plain(property.value()));
      }
      return new Member(element, names);
    }

    boolean isNamedIn(String... list) {
      return Arrays.stream(list).map(Secrets::plain).anyMatch(names::contains);
    }

    boolean isKinOf(Member other) {
      return other.names.stream().anyMatch(names::contains);
    }
  }

  static boolean isSecretName(String name) {
    return SECRET_PART.matcher(plain(name)).find()
        || WORD_BREAK.splitAsStream(name).map(Secrets::plain).anyMatch(SECRET_WORDS::contains);
  }

  static Secrets of(Class<?> type, Class<? extends Annotation> marker) {
    Set<Class<?>> lineage = Shape.lineage(type);
    Shape shape = Shape.ofType(type);
    List<Field> shown = shape.kind() == Shape.Kind.OBJECT ? shape.fields() : List.of();
    Set<Field> hidden = new HashSet<>();
    for (Field field : shown) {
      if (Modifier.isTransient(field.getModifiers())
          || isSecretName(field.getName())
          || isLeftOut(Member.of(field, field.getName()), lineage)) {
        hidden.add(field);
      }
    }
    for (Class<?> ancestor : lineage) {
      JsonIgnoreType ignored = ancestor.getAnnotation(JsonIgnoreType.class);
      if (ancestor.isAnnotationPresent(marker) || (ignored != null && ignored.value())) {
        return ALL;
      }
      for (Member member : members(ancestor)) {
        boolean marked = member.element.isAnnotationPresent(marker);
        boolean unwritten = isUnwritten(member.element);
        if (marked || unwritten || isRenamedToSecret(member, lineage)) {
          List<Field> behind =
              shown.stream().filter(f -> member.isKinOf(Member.of(f, f.getName()))).toList();
          if (behind.isEmpty() && (marked || (unwritten && holdsData(member.element)))) {
            // The secret is computed from fields, and there is no telling which.
            return ALL;
          }
          hidden.addAll(behind);
        }
      }
    }
    return new Secrets(false, hidden);
  }

  /** The compiler copies a record component's annotations to its field. */
  private static List<Member> members(Class<?> type) {
    List<Member> members = new ArrayList<>();
    for (Field field : type.getDeclaredFields()) {
      members.add(Member.of(field, field.getName()));
    }
    for (Method method : type.getDeclaredMethods()) {
      members.add(Member.of(method, method.getName()));
    }
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      for (Parameter parameter : constructor.getParameters()) {
        members.add(Member.of(parameter, parameter.getName()));
      }
    }
    return members;
  }

  /** A member whose value is written only in part is hidden whole. */
  private static boolean isUnwritten(AnnotatedElement member) {
    JsonIgnore ignore = member.getAnnotation(JsonIgnore.class);
    JsonProperty property = member.getAnnotation(JsonProperty.class);
    JsonIgnoreProperties part = member.getAnnotation(JsonIgnoreProperties.class);
    return (ignore != null && ignore.value())
        || (property != null && property.access() == JsonProperty.Access.WRITE_ONLY)
        || (part != null && part.value().length > 0)
        || member.isAnnotationPresent(JsonIncludeProperties.class);
  }

  /** Whether a list of names on the class keeps Jackson from writing the member. */
  private static boolean isLeftOut(Member member, Set<Class<?>> lineage) {
    for (Class<?> ancestor : lineage) {
      JsonIgnoreProperties ignored = ancestor.getAnnotation(JsonIgnoreProperties.class);
      JsonIncludeProperties included = ancestor.getAnnotation(JsonIncludeProperties.class);
      if ((ignored != null && !ignored.allowGetters() && member.isNamedIn(ignored.value()))
          || (included != null && !member.isNamedIn(included.value()))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isRenamedToSecret(Member member, Set<Class<?>> lineage) {
    JsonProperty property = member.element.getAnnotation(JsonProperty.class);
    return property != null && (isSecretName(property.value()) || isLeftOut(member, lineage));
  }

  /** An ignored {@code isValid()} or constant is no reason to hide a whole object. */
  private static boolean holdsData(AnnotatedElement member) {
    return member instanceof Method method
        ? method.getReturnType() != boolean.class
        : !(member instanceof Field field && Modifier.isStatic(field.getModifiers()));
  }

  /** Makes {@code apiKey}, {@code api_key} and {@code API-Key} one name. */
  private static String plain(String name) {
    return NOT_ALPHANUMERIC.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }
}
