package io.frazil.catalog.aws;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;

/**
 * The default credential chain, or a role assumed with it. Iceberg makes a provider for every
 * request that it signs, and each would fetch credentials anew. So they are shared within the
 * process, and renew themselves before they expire.
 */
public final class AwsIdentity implements AwsCredentialsProvider {
  public static final String ROLE_ARN = "role.arn";
  public static final String EXTERNAL_ID = "role.external.id";

  private static final String PROVIDER = "client.credentials-provider";
  private static final Duration STS_TIMEOUT = Duration.ofSeconds(20);
  private static final Map<Role, AwsIdentity> SHARED = new ConcurrentHashMap<>();

  private record Role(@Nullable String arn, @Nullable String externalId, @Nullable String region) {}

  private final AwsCredentialsProvider source;

  private AwsIdentity(Role role) {
    AwsCredentialsProvider chain = DefaultCredentialsProvider.builder().build();
    source = role.arn() == null ? chain : assume(role, chain);
  }

  /** Has Iceberg sign its catalog requests and reach its files under this identity. */
  public static void install(Map<String, String> properties) {
    if (properties.putIfAbsent(PROVIDER, AwsIdentity.class.getName()) == null) {
      pass(properties, ROLE_ARN, ROLE_ARN);
      pass(properties, "client.assume-role.arn", ROLE_ARN);
      pass(properties, EXTERNAL_ID, EXTERNAL_ID);
      pass(properties, "client.assume-role.external-id", EXTERNAL_ID);
      pass(properties, AwsCatalogs.CLIENT_REGION, AwsCatalogs.CLIENT_REGION);
    }
  }

  /** Makes way for other credentials, to which Iceberg would prefer this identity. */
  public static void uninstall(Map<String, String> properties) {
    properties.remove(PROVIDER, AwsIdentity.class.getName());
  }

  /** Iceberg calls this by reflection. */
  public static AwsIdentity create(Map<String, String> passed) {
    var role =
        new Role(
            passed.get(ROLE_ARN), passed.get(EXTERNAL_ID), passed.get(AwsCatalogs.CLIENT_REGION));
    return SHARED.computeIfAbsent(role, AwsIdentity::new);
  }

  @Override
  public AwsCredentials resolveCredentials() {
    return source.resolveCredentials();
  }

  private static void pass(Map<String, String> properties, String property, String as) {
    String value = properties.get(property);
    if (value != null) {
      properties.putIfAbsent(PROVIDER + "." + as, value);
    }
  }

  private static AwsCredentialsProvider assume(Role role, AwsCredentialsProvider chain) {
    StsClientBuilder sts =
        StsClient.builder()
            .credentialsProvider(chain)
            .httpClientBuilder(Apache5HttpClient.builder())
            .overrideConfiguration(overrides -> overrides.apiCallTimeout(STS_TIMEOUT));
    if (role.region() != null) {
      sts.region(Region.of(role.region()));
    }
    return StsAssumeRoleCredentialsProvider.builder()
        .stsClient(sts.build())
        .refreshRequest(
            request ->
                request.roleArn(role.arn()).externalId(role.externalId()).roleSessionName("frazil"))
        .build();
  }
}
