package io.frazil.lakehouse.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/**
 * Compresses pages with the table's codec. A codec that Athena cannot read, such as LZ4 or Brotli,
 * gives way to zstd. Parquet's own codec factory is not used because it starts Hadoop.
 */
final class PageCompressor implements AutoCloseable {
  private static final int DEFAULT_ZSTD_LEVEL = 1;

  private final CompressionCodecName codec;
  private final int level;
  private final ByteSink scratch = new ByteSink();
  private @Nullable ZstdCompressCtx zstd;

  PageCompressor(Map<String, String> tableProperties) {
    String name = tableProperties.getOrDefault(TableProperties.PARQUET_COMPRESSION, "zstd");
    this.codec =
        switch (name.toLowerCase(Locale.ROOT)) {
          case "uncompressed" -> CompressionCodecName.UNCOMPRESSED;
          case "snappy" -> CompressionCodecName.SNAPPY;
          case "gzip" -> CompressionCodecName.GZIP;
          default -> CompressionCodecName.ZSTD;
        };
    this.level =
        PropertyUtil.propertyAsInt(
            tableProperties,
            TableProperties.PARQUET_COMPRESSION_LEVEL,
            codec == CompressionCodecName.GZIP ? Deflater.DEFAULT_COMPRESSION : DEFAULT_ZSTD_LEVEL);
  }

  CompressionCodecName codec() {
    return codec;
  }

  byte[] compress(ByteSink page) throws IOException {
    return switch (codec) {
      case UNCOMPRESSED -> Arrays.copyOf(page.array(), page.size());
      case SNAPPY -> snappy(page);
      case GZIP -> gzip(page);
      default -> zstd(page);
    };
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
    }
  }

  private byte[] zstd(ByteSink page) {
    if (zstd == null) {
      zstd = new ZstdCompressCtx().setLevel(level);
    }
    scratch.reserve(Zstd.compressBound(page.size()));
    byte[] out = scratch.array();
    return Arrays.copyOf(
        out, zstd.compressByteArray(out, 0, out.length, page.array(), 0, page.size()));
  }

  private byte[] snappy(ByteSink page) throws IOException {
    scratch.reserve(Snappy.maxCompressedLength(page.size()));
    byte[] out = scratch.array();
    return Arrays.copyOf(out, Snappy.compress(page.array(), 0, page.size(), out, 0));
  }

  private byte[] gzip(ByteSink page) throws IOException {
    var out = new ByteArrayOutputStream();
    try (var gzip =
        new GZIPOutputStream(out) {
          {
            def.setLevel(level);
          }
        }) {
      gzip.write(page.array(), 0, page.size());
    }
    return out.toByteArray();
  }
}
