package io.frazil.broker.user;

import io.frazil.protocol.api.ApiErrors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.DuplicateResourceException;
import org.apache.kafka.common.errors.ResourceNotFoundException;
import org.apache.kafka.common.errors.UnacceptableCredentialException;
import org.apache.kafka.common.errors.UnsupportedSaslMechanismException;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialDeletion;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialUpsertion;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData.AlterUserScramCredentialsResult;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData.UserName;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData.CredentialInfo;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData.DescribeUserScramCredentialsResult;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AlterUserScramCredentialsRequest;
import org.apache.kafka.common.requests.ApiError;
import org.apache.kafka.common.requests.DescribeUserScramCredentialsRequest;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.jspecify.annotations.Nullable;

/** DescribeUserScramCredentials and AlterUserScramCredentials, which kafka-configs uses. */
public final class ScramHandlers {
  private static final int MAX_SALT_BYTES = 256;

  private record Changes(
      List<ScramCredentialDeletion> deletions, List<ScramCredentialUpsertion> upsertions) {
    Changes() {
      this(new ArrayList<>(), new ArrayList<>());
    }
  }

  private final Users users;

  public ScramHandlers(Users users) {
    this.users = users;
  }

  public DescribeUserScramCredentialsResponseData describe(
      DescribeUserScramCredentialsRequest request) {
    var known = new TreeMap<String, User>();
    users.list().stream()
        .filter(user -> !user.passwords().isEmpty())
        .forEach(user -> known.put(user.name(), user));
    List<UserName> named = request.data().users();
    Stream<String> wanted =
        named == null || named.isEmpty()
            ? known.keySet().stream()
            : named.stream().map(UserName::name).distinct();
    return new DescribeUserScramCredentialsResponseData()
        .setResults(wanted.map(name -> describe(name, known.get(name))).toList());
  }

  private static DescribeUserScramCredentialsResult describe(String name, @Nullable User user) {
    var result = new DescribeUserScramCredentialsResult().setUser(name);
    if (user == null) {
      return result
          .setErrorCode(Errors.RESOURCE_NOT_FOUND.code())
          .setErrorMessage("No user of this name has a password.");
    }
    return result.setCredentialInfos(
        user.passwords().values().stream()
            .map(
                password ->
                    new CredentialInfo()
                        .setMechanism(password.mechanism().type())
                        .setIterations(password.iterations()))
            .toList());
  }

  /** Each user's changes succeed or fail together. */
  public AlterUserScramCredentialsResponseData alter(AlterUserScramCredentialsRequest request) {
    var byUser = new LinkedHashMap<String, Changes>();
    for (ScramCredentialDeletion deletion : request.data().deletions()) {
      byUser.computeIfAbsent(deletion.name(), name -> new Changes()).deletions().add(deletion);
    }
    for (ScramCredentialUpsertion upsertion : request.data().upsertions()) {
      byUser.computeIfAbsent(upsertion.name(), name -> new Changes()).upsertions().add(upsertion);
    }
    var reply = new AlterUserScramCredentialsResponseData();
    byUser.forEach(
        (name, changes) -> {
          ApiError error = ApiError.NONE;
          try {
            users.change(name, user -> apply(changes, user));
          } catch (RuntimeException e) {
            error = ApiErrors.of(e);
          }
          reply
              .results()
              .add(
                  new AlterUserScramCredentialsResult()
                      .setUser(name)
                      .setErrorCode(error.error().code())
                      .setErrorMessage(error.message()));
        });
    return reply;
  }

  private static void apply(Changes changes, User user) {
    var changed = new HashSet<ScramMechanism>();
    for (ScramCredentialDeletion deletion : changes.deletions()) {
      ScramMechanism mechanism = once(deletion.mechanism(), changed);
      if (user.passwords().remove(mechanism) == null) {
        throw new ResourceNotFoundException(
            "%s has no password for %s.".formatted(user.name(), mechanism.mechanismName()));
      }
    }
    for (ScramCredentialUpsertion upsertion : changes.upsertions()) {
      ScramMechanism mechanism = once(upsertion.mechanism(), changed);
      user.passwords().put(mechanism, secret(mechanism, upsertion));
    }
  }

  private static ScramMechanism once(byte type, Set<ScramMechanism> changed) {
    ScramMechanism mechanism =
        Arrays.stream(ScramMechanism.values())
            .filter(known -> known.type() == type)
            .findFirst()
            .orElseThrow(
                () -> new UnsupportedSaslMechanismException("Use SCRAM-SHA-256 or SCRAM-SHA-512."));
    if (!changed.add(mechanism)) {
      throw new DuplicateResourceException(
          "The request changes a user's %s password twice.".formatted(mechanism.mechanismName()));
    }
    return mechanism;
  }

  private static ScramSecret secret(ScramMechanism mechanism, ScramCredentialUpsertion wanted) {
    if (wanted.iterations() < mechanism.minIterations()
        || wanted.iterations() > mechanism.maxIterations()) {
      throw new UnacceptableCredentialException(
          "Use %d to %d iterations, not %d."
              .formatted(
                  mechanism.minIterations(), mechanism.maxIterations(), wanted.iterations()));
    }
    if (wanted.salt().length == 0
        || wanted.salt().length > MAX_SALT_BYTES
        || wanted.saltedPassword().length == 0) {
      throw new UnacceptableCredentialException(
          "Give a salted password, and a salt of 1 to %d bytes.".formatted(MAX_SALT_BYTES));
    }
    return ScramSecret.ofSalted(
        mechanism, wanted.saltedPassword(), wanted.salt(), wanted.iterations());
  }
}
