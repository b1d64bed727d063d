package io.github.handrail.internal.value;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.POJONode;

/** Opens Jackson's trees. A class of its own, so that Jackson loads only when one is met. */
final class JsonNodes {
  private JsonNodes() {}

  /** One level of a node as a map, a collection or a scalar. */
  static @Nullable Object content(Object value) {
    JsonNode node = (JsonNode) value;
    return switch (node.getNodeType()) {
      case OBJECT -> members(node);
      case ARRAY -> node.values();
      case STRING -> node.stringValue();
      case NUMBER -> node.numberValue();
      case BOOLEAN -> node.booleanValue();
      case BINARY -> node.binaryValue();
      case POJO -> ((POJONode) node).getPojo();
      case MISSING -> Optional.empty();
      case NULL -> null;
    };
  }

  private static Map<String, JsonNode> members(JsonNode object) {
    Map<String, JsonNode> members = new LinkedHashMap<>();
    object.forEachEntry(members::put);
    return members;
  }
}
