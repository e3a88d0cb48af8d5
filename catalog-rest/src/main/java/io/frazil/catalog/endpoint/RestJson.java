package io.frazil.catalog.endpoint;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.UncheckedIOException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTSerializers;

/** The protocol's JSON. Iceberg keeps its own mapper to itself. */
final class RestJson {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .visibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .propertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
          .build();

  static {
    RESTSerializers.registerAll(MAPPER);
  }

  private RestJson() {}

  static <T> T read(String json, Class<T> type) {
    T request;
    try {
      request = MAPPER.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw new BadRequestException(
          e, "The body is not a valid %s: %s", type.getSimpleName(), e.getOriginalMessage());
    }
    if (request == null) {
      throw new BadRequestException("The body is null, not a %s.", type.getSimpleName());
    }
    return request;
  }

  static String write(RESTResponse response) {
    try {
      return MAPPER.writeValueAsString(response);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
