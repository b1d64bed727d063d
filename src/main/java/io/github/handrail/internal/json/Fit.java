package io.github.handrail.internal.json;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;
import tools.jackson.databind.ser.BeanSerializerBuilder;
import tools.jackson.databind.ser.FilterProvider;
import tools.jackson.databind.ser.PropertyFilter;
import tools.jackson.databind.ser.PropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.std.SimpleBeanPropertyFilter;

/**
 * Tells whether a value that was read, perhaps by a later version of its class, still says what was
 * stored. It writes the value again and compares the two.
 */
final class Fit {
  /** Written in place of a value that is not to be compared. */
  static final String ANY = "\0any";

  /** Written under a member's former name, and followed by its present one. */
  private static final String NOW = "\0now ";

  private final JsonMapper mapper;
  private volatile @Nullable JsonMapper describer;

  Fit(JsonMapper mapper) {
    this.mapper = mapper;
  }

  boolean holds(byte[] stored, @Nullable Object value, JavaType type) {
    if (Arrays.equals(stored, mapper.writerFor(type).writeValueAsBytes(value))) {
      return true;
    }
    JsonNode now = blur(describe(value, type), describe(value, type));
    return fits(describer().readTree(stored), now);
  }

  private JsonNode describe(@Nullable Object value, JavaType type) {
    JsonMapper json = describer();
    return json.readTree(json.writerFor(type).withAttribute(ANY, true).writeValueAsBytes(value));
  }

  /** A member that is written differently each time, as an encrypted one is, proves nothing. */
  private static JsonNode blur(JsonNode one, JsonNode other) {
    if (one instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, blur(array.path(i), other.path(i)));
      }
    } else if (one instanceof ObjectNode object) {
      object.properties().forEach(m -> m.setValue(blur(m.getValue(), other.path(m.getKey()))));
    }
    return one.isString() && !one.equals(other) ? StringNode.valueOf(ANY) : one;
  }

  private static boolean fits(JsonNode stored, JsonNode now) {
    if (stored.isObject() && now.isObject()) {
      return membersFit(stored, now);
    } else if (stored.isArray() && now.isArray()) {
      return stored.size() == now.size() && elementsFit(stored, now);
    } else if (stored.isNumber() && now.isNumber()) {
      return stored.decimalValue().compareTo(now.decimalValue()) == 0;
    }
    return stored.equals(now) || isAny(now) || (stored.isNull() && isBlank(now));
  }

  private static boolean membersFit(JsonNode stored, JsonNode now) {
    Set<String> added = new HashSet<>(now.propertyNames());
    Map<String, JsonNode> kept = new HashMap<>();
    boolean lost = false;
    for (Map.Entry<String, JsonNode> member : stored.properties()) {
      String name = member.getKey();
      if (isFormerName(now.path(name))) {
        name = now.path(name).stringValue().substring(NOW.length());
      }
      if (added.remove(name)) {
        kept.put(name, member.getValue());
      } else {
        lost |= !member.getValue().isNull();
      }
    }
    added.removeIf(name -> isAny(now.path(name)) || isFormerName(now.path(name)));
    // A value lost while a member appears is a rename, for all that anyone can tell.
    return (added.isEmpty() || (!lost && added.stream().map(now::path).allMatch(Fit::isBlank)))
        && kept.entrySet().stream().allMatch(m -> fits(m.getValue(), now.path(m.getKey())));
  }

  /** In any order, since that of a set changes from one JVM to the next. */
  private static boolean elementsFit(JsonNode stored, JsonNode now) {
    if (IntStream.range(0, now.size()).allMatch(i -> fits(stored.path(i), now.path(i)))) {
      return true;
    } else if (now.size() == 1) {
      return false;
    }
    // Sorted by their text, most elements find their partner at the first try.
    Set<Integer> unmatched = new LinkedHashSet<>(byText(now));
    for (int index : byText(stored)) {
      Iterator<Integer> candidates = unmatched.iterator();
      do {
        if (!candidates.hasNext()) {
          return false;
        }
      } while (!fits(stored.path(index), now.path(candidates.next())));
      candidates.remove();
    }
    return true;
  }

  private static List<Integer> byText(JsonNode array) {
    List<String> texts = array.valueStream().map(JsonNode::toString).toList();
    return IntStream.range(0, texts.size())
        .boxed()
        .sorted((one, other) -> texts.get(one).compareTo(texts.get(other)))
        .toList();
  }

  private static boolean isBlank(JsonNode node) {
    return node.isNull() || (node.isContainer() && node.isEmpty());
  }

  private static boolean isAny(JsonNode node) {
    return node.isString() && node.stringValue().equals(ANY);
  }

  private static boolean isFormerName(JsonNode node) {
    return node.isString() && node.stringValue().startsWith(NOW);
  }

  /** Made on first use, since a replay of an unchanged class seldom needs it. */
  private JsonMapper describer() {
    JsonMapper made = describer;
    if (made == null) {
      made =
          mapper
              .rebuild()
              .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
              .addModule(new SimpleModule("handrail-fit").setSerializerModifier(new EveryClass()))
              .filterProvider(new IdIsFilter())
              .build();
      describer = made;
    }
    return made;
  }

  /** Gives each class its {@link Members}. */
  private static final class EveryClass extends ValueSerializerModifier {
    @Override
    public BeanSerializerBuilder updateBuilder(
        SerializationConfig config, BeanDescription.Supplier bean, BeanSerializerBuilder builder) {
      AnnotationIntrospector annotations = config.getAnnotationIntrospector();
      boolean built = annotations.findPOJOBuilder(config, bean.getClassInfo()) != null;
      Members members = new Members();
      for (BeanPropertyDefinition property : bean.get().findProperties()) {
        if (!property.couldDeserialize() && !built) {
          members.computed.add(property.getName());
        }
        members.aliases.put(property.getName(), new ArrayList<>(property.findAliases()));
      }
      builder.setFilterId(members);
      return builder;
    }
  }

  private static final class IdIsFilter extends FilterProvider {
    @Override
    public PropertyFilter findPropertyFilter(SerializationContext context, Object id, Object bean) {
      return id instanceof Members members ? members : SimpleBeanPropertyFilter.serializeAll();
    }

    @Override
    public FilterProvider snapshot() {
      return this;
    }
  }

  /** Writes every member of a class, also one that {@code @JsonInclude} would leave out. */
  private static final class Members extends SimpleBeanPropertyFilter {
    /** Getters with no state of their own, such as {@code isExpired()}. */
    final Set<String> computed = new HashSet<>();

    final Map<String, List<PropertyName>> aliases = new HashMap<>();

    @Override
    public void serializeAsProperty(
        Object bean, JsonGenerator out, SerializationContext context, PropertyWriter member)
        throws Exception {
      String name = member.getName();
      int written = out.streamWriteContext().getEntryCount();
      if (computed.contains(name)) {
        out.writeStringProperty(name, ANY);
        return;
      }
      member.serializeAsProperty(bean, out, context);
      if (out.streamWriteContext().getEntryCount() == written) {
        out.writeNullProperty(name);
      }
      for (PropertyName alias : aliases.getOrDefault(name, List.of())) {
        if (!aliases.containsKey(alias.getSimpleName())) {
          out.writeStringProperty(alias.getSimpleName(), NOW + name);
        }
      }
    }
  }
}
