package io.frazil.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.util.Locale;

/** An HTTP/1.1 request kept as it was sent, since S3 signatures cover its Host header and body. */
final class RawRequest {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final InputStream in;
  private final FaultProxy.Request summary;

  /** Reads one whole request from the client. */
  RawRequest(Socket client) throws IOException {
    in = new BufferedInputStream(client.getInputStream());
    String[] requestLine = copyLine().split(" ", -1);
    summary = new FaultProxy.Request(requestLine[0], requestLine[1]);
    int contentLength = 0;
    boolean chunked = false;
    for (String header = readLine(); !header.isEmpty(); header = readLine()) {
      String name = header.substring(0, header.indexOf(':')).toLowerCase(Locale.ROOT);
      switch (name) {
        case "content-length" ->
            contentLength = Integer.parseInt(header.substring(name.length() + 1).strip());
        case "transfer-encoding" -> chunked = true;
        case "expect" ->
            client.getOutputStream().write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
        default -> {}
      }
      if (!name.equals("connection") && !name.equals("expect")) {
        writeLine(header);
      }
    }
    // The answer then ends with the connection, and need not be parsed.
    writeLine("Connection: close");
    writeLine("");
    if (chunked) {
      copyChunks();
    } else {
      copy(contentLength);
    }
  }

  FaultProxy.Request summary() {
    return summary;
  }

  /** Sends the request and returns the server's whole answer. */
  byte[] sendTo(URI server) throws IOException {
    try (Socket socket = new Socket(server.getHost(), server.getPort())) {
      bytes.writeTo(socket.getOutputStream());
      return socket.getInputStream().readAllBytes();
    }
  }

  private void copyChunks() throws IOException {
    for (int size = copyChunkSize(); size > 0; size = copyChunkSize()) {
      copy(size);
      copyLine();
    }
    String trailer;
    do {
      trailer = copyLine();
    } while (!trailer.isEmpty());
  }

  private int copyChunkSize() throws IOException {
    return Integer.parseInt(copyLine().split(";", -1)[0], 16);
  }

  private void copy(int length) throws IOException {
    byte[] body = in.readNBytes(length);
    if (body.length < length) {
      throw new EOFException("The client left in the middle of a body");
    }
    bytes.writeBytes(body);
  }

  private String copyLine() throws IOException {
    String line = readLine();
    writeLine(line);
    return line;
  }

  private void writeLine(String line) {
    bytes.writeBytes((line + "\r\n").getBytes(ISO_8859_1));
  }

  private String readLine() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("The client left in the middle of a line");
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }
}
