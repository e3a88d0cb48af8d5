package io.frazil.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * The click stream of a web shop: about 400 bytes and 17 leaves, with two nested objects, a list,
 * an optional field, and strings of every cardinality from a handful to unique.
 */
public record ShopEvents(long seed) implements Load {
  private static final String[] TYPES = {
    "page_view", "search", "add_to_cart", "remove_from_cart", "checkout", "purchase", "refund"
  };
  private static final String[] SYSTEMS = {"Android", "iOS", "Windows", "macOS", "Linux"};
  private static final String[] BROWSERS = {"Chrome", "Safari", "Edge", "Firefox", "Opera"};
  private static final String[] SECTIONS = {
    "kitchen", "garden", "books", "shoes", "audio", "toys", "lighting", "sports", "pets", "office"
  };
  private static final String[] TAGS = {
    "organic", "email", "promo", "returning", "member", "gift", "social", "beta", "express"
  };
  private static final String[][] PLACES = {
    {"US", "Chicago"}, {"US", "Austin"}, {"GB", "Leeds"}, {"DE", "München"}, {"BR", "São Paulo"},
    {"IN", "Pune"}, {"FR", "Lyon"}, {"JP", "Osaka"}, {"CA", "Toronto"}, {"AU", "Perth"},
    {"MX", "Puebla"}, {"NG", "Lagos"}, {"SE", "Malmö"}, {"KR", "Busan"}, {"ES", "Sevilla"}
  };
  private static final int USERS = 2_000_000;
  private static final int PRODUCTS = 50_000;
  private static final int OPEN_SESSIONS = 20_000;

  @Override
  public Supplier<byte[]> values() {
    return new Generator(new SplittableRandom(seed));
  }

  /** Writes the text directly, since the load shares its cores with the servers. */
  private static final class Generator implements Supplier<byte[]> {
    private final SplittableRandom random;
    private final StringBuilder json = new StringBuilder();
    private final String[] sessions = new String[OPEN_SESSIONS];
    private long millis = Instant.parse("2026-01-15T08:00:00Z").toEpochMilli();
    private long formattedSecond;
    private String secondText = "";

    Generator(SplittableRandom random) {
      this.random = random;
    }

    @Override
    public byte[] get() {
      millis += random.nextInt(4);
      int product = skewed(PRODUCTS);
      json.setLength(0);
      json.append("{\"event_id\":\"").append(new UUID(random.nextLong(), random.nextLong()));
      json.append("\",\"time\":\"").append(secondText()).append('.');
      appendDigits(millis % 1000, 1000);
      json.append("Z\",\"type\":\"").append(pick(TYPES)).append("\",").append(session());
      json.append(",\"url\":\"https://shop.example.com/")
          .append(SECTIONS[product % SECTIONS.length]);
      json.append("/item-").append(100_000 + product);
      int cents = 199 + product * 7919 % 30_000;
      json.append("\",\"price\":").append(cents / 100).append('.');
      appendDigits(cents % 100, 100);
      json.append(",\"quantity\":").append(1 + skewed(5));
      json.append(",\"load_ms\":")
          .append(20 + skewed(2_000))
          .append('.')
          .append(random.nextInt(10));
      if (random.nextInt(10) == 0) {
        json.append(",\"coupon\":\"SAVE").append(5 + skewed(400)).append('"');
      }
      json.append(",\"tags\":[");
      for (int left = random.nextInt(1, 4); left > 0; left--) {
        json.append('"').append(pick(TAGS)).append(left > 1 ? "\"," : "\"");
      }
      return json.append("]}").toString().getBytes(UTF_8);
    }

    /** The fields that stay the same through a visit, which lasts ten events on average. */
    private String session() {
      int slot = random.nextInt(OPEN_SESSIONS);
      if (sessions[slot] == null || random.nextInt(10) == 0) {
        String[] place = PLACES[skewed(PLACES.length)];
        int system = skewed(SYSTEMS.length);
        sessions[slot] =
            ("\"session_id\":\"" + HexFormat.of().toHexDigits(random.nextLong()))
                + ("\",\"user_id\":" + (1_000_000 + skewed(USERS)))
                + (",\"device\":{\"os\":\"" + SYSTEMS[system])
                + ("\",\"browser\":\"" + pick(BROWSERS))
                + ("\",\"mobile\":" + (system < 2))
                + ("},\"geo\":{\"country\":\"" + place[0] + "\",\"city\":\"" + place[1])
                + ("\",\"ip\":\"10." + octet() + "." + octet() + "." + octet() + "\"}");
      }
      return sessions[slot];
    }

    private String secondText() {
      if (formattedSecond != millis / 1000) {
        formattedSecond = millis / 1000;
        secondText =
            DateTimeFormatter.ISO_INSTANT
                .format(Instant.ofEpochSecond(formattedSecond))
                .replace("Z", "");
      }
      return secondText;
    }

    private void appendDigits(long value, int limit) {
      for (int place = limit / 10; place > 0; place /= 10) {
        json.append(value / place % 10);
      }
    }

    private int octet() {
      return random.nextInt(256);
    }

    private String pick(String[] choices) {
      return choices[skewed(choices.length)];
    }

    /** Low values are the popular ones. */
    private int skewed(int bound) {
      double uniform = random.nextDouble();
      return (int) (uniform * uniform * uniform * bound);
    }
  }
}
