package io.github.handrail.internal.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;

/**
 * Writes the members that {@code @JsonInclude(NON_DEFAULT)} would leave out, apart from nulls. A
 * replay could not tell a missing one from one that a later release added, and would show a zero
 * that the first call never returned.
 */
final class WrittenDefaults extends ValueSerializerModifier {
  private WrittenDefaults() {}

  static JsonMapper addTo(JsonMapper mapper) {
    var module = new SimpleModule("handrail-defaults").setSerializerModifier(new WrittenDefaults());
    return mapper.rebuild().addModule(module).build();
  }

  @Override
  public List<BeanPropertyWriter> changeProperties(
      SerializationConfig config, BeanDescription.Supplier bean, List<BeanPropertyWriter> writers) {
    JsonInclude.Value ofClass = bean.get().findPropertyInclusion(JsonInclude.Value.empty());
    for (BeanPropertyDefinition member : bean.get().findProperties()) {
      JsonInclude.Value asked = ofClass.withOverrides(member.findInclusion());
      if (asked.getValueInclusion() == JsonInclude.Include.NON_DEFAULT) {
        writers.replaceAll(
            writer ->
                writer.getName().equals(member.getName()) && !writer.isUnwrapping()
                    ? ofEveryValue(writer, member, bean)
                    : writer);
      }
    }
    return writers;
  }

  @SuppressWarnings("deprecation") // Jackson 3.0 has no other constructor.
  private static BeanPropertyWriter ofEveryValue(
      BeanPropertyWriter writer, BeanPropertyDefinition member, BeanDescription.Supplier bean) {
    return new BeanPropertyWriter(
        member,
        writer.getMember(),
        bean.getClassAnnotations(),
        writer.getType(),
        writer.getSerializer(),
        writer.getTypeSerializer(),
        writer.getSerializationType(),
        writer.willSuppressNulls(),
        /* suppressableValue= */ null,
        writer.getViews());
  }
}
