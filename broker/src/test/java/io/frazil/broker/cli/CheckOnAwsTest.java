package io.frazil.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.frazil.testkit.aws.FakeAws;
import io.frazil.testkit.aws.Policy;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CheckOnAwsTest {
  private static final Set<String> OPTIONAL =
      Set.of("s3tables:PutTableMaintenanceConfiguration", "s3tables:GetTableMaintenanceJobStatus");

  @TempDir Path data;

  static Stream<String> shippedActions() {
    try (FakeAws s3Tables = FakeAws.withS3Tables();
        FakeAws glue = FakeAws.withGlue()) {
      return Stream.of(s3Tables, glue)
          .flatMap(aws -> aws.shippedPolicy().actions().stream())
          .distinct()
          .sorted()
          .toList()
          .stream();
    }
  }

  @ParameterizedTest
  @MethodSource("shippedActions")
  void namesTheActionThatThePolicyLacks(String action) {
    try (FakeAws aws = action.startsWith("glue:") ? FakeAws.withGlue() : FakeAws.withS3Tables()) {
      aws.iam().attach(aws.shippedPolicy().without(action));

      Check check = check(aws);

      boolean optional = OPTIONAL.contains(action);
      assertThat(check.cli().status()).as(check.cli().out()).isEqualTo(optional ? 0 : 1);
      assertThat(check.lines(optional ? "WARN" : "FAIL"))
          .singleElement()
          .asString()
          .contains(": Allow " + action + " on arn:aws:");
    }
  }

  @Test
  void passesWithTheShippedPolicyAndUsesItsTableAgain() {
    for (Supplier<FakeAws> account :
        Stream.<Supplier<FakeAws>>of(FakeAws::withS3Tables, FakeAws::withGlue).toList()) {
      try (FakeAws aws = account.get()) {
        check(aws).passed();
        Check again = check(aws).passed();

        assertThat(again.lines("WARN")).isEmpty();
        assertThat(again.lines("note"))
            .singleElement()
            .asString()
            .contains("kafka.frazil_check_probe is left", ":DeleteTable");
        assertThat(aws.tableNames()).containsExactly("kafka.frazil_check_probe");

        aws.iam().attach(Policy.EVERYTHING);
        assertThat(check(aws).passed().lines("note")).isEmpty();
        assertThat(aws.tableNames()).isEmpty();
      }
    }
  }

  @Test
  void leavesAUsersTableOfTheSameNameAlone() {
    try (FakeAws aws = FakeAws.withS3Tables()) {
      check(aws).passed();
      aws.table("kafka.frazil_check_probe").updateProperties().remove("frazil.check").commit();
      aws.iam().attach(Policy.EVERYTHING);

      assertThat(check(aws).failure()).contains("no check made it");
      assertThat(aws.table("kafka.frazil_check_probe").snapshots()).hasSize(1);
    }
  }

  private Check check(FakeAws aws) {
    Map<String, String> settings = aws.brokerSettings();
    settings.put("metadata.url", "jdbc:sqlite:" + data.resolve("metadata.db"));
    return Check.run(data, settings);
  }
}
