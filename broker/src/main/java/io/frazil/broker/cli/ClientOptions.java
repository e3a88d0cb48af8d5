package io.frazil.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.frazil.protocol.tls.Pem;
import io.frazil.protocol.tls.SmallFiles;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Optional;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options of the commands that call a running broker. No secret is itself an argument. */
final class ClientOptions {
  @Option(
      names = "--url",
      paramLabel = "URL",
      scope = ScopeType.INHERIT,
      defaultValue = "${env:FRAZIL_URL:-" + BrokerClient.DEFAULT_URL + "}",
      description =
          "The broker's HTTP address. By default FRAZIL_URL, or " + BrokerClient.DEFAULT_URL + ".")
  private String url = BrokerClient.DEFAULT_URL;

  @Option(
      names = "--user",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      defaultValue = "${env:FRAZIL_USER:-admin}",
      description = "Whose password is given. By default FRAZIL_USER, or admin.")
  private String user = "";

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "Holds the password to sign in with. Or set FRAZIL_PASSWORD.")
  private Optional<Path> passwordFile = Optional.empty();

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "Holds an API key or a JWT to sign in with. Or set FRAZIL_TOKEN.")
  private Optional<Path> tokenFile = Optional.empty();

  @Option(
      names = "--ca-file",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The authorities to trust for https, in PEM. Or set FRAZIL_CA_FILE.")
  private Optional<Path> caFile = Optional.empty();

  BrokerClient connect() {
    Optional<String> authorization =
        tokenFile
            .map(SmallFiles::secret)
            .map(ClientOptions::bearer)
            .or(() -> passwordFile.map(SmallFiles::secret).map(this::basic))
            .or(() -> variable("FRAZIL_TOKEN").map(ClientOptions::bearer))
            .or(() -> variable("FRAZIL_PASSWORD").map(this::basic));
    return new BrokerClient(
        url,
        authorization,
        caFile.or(() -> variable("FRAZIL_CA_FILE").map(Path::of)).map(Pem::trusting));
  }

  private String basic(String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  private static String bearer(String token) {
    // Checked here, since the HTTP client's own complaint would quote it.
    if (!token.matches("\\p{Graph}+")) {
      throw new CommandException("The token must be one word: an API key or a JWT, and no more.");
    }
    return "Bearer " + token;
  }

  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }
}
