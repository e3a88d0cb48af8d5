package io.frazil.broker.security.acl;

import io.frazil.protocol.api.ApiErrors;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.CreateAclsRequestData.AclCreation;
import org.apache.kafka.common.message.CreateAclsResponseData;
import org.apache.kafka.common.message.CreateAclsResponseData.AclCreationResult;
import org.apache.kafka.common.message.DeleteAclsResponseData;
import org.apache.kafka.common.message.DeleteAclsResponseData.DeleteAclsFilterResult;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.requests.ApiError;
import org.apache.kafka.common.requests.CreateAclsRequest;
import org.apache.kafka.common.requests.DeleteAclsRequest;
import org.apache.kafka.common.requests.DeleteAclsResponse;
import org.apache.kafka.common.requests.DescribeAclsRequest;
import org.apache.kafka.common.requests.DescribeAclsResponse;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.authorizer.internals.CidrUtils;

/** CreateAcls, DescribeAcls and DeleteAcls. Each waits for the database. */
public final class AclHandlers {
  private static final int MAX_TEXT_CHARS = 1024;
  private static final int MAX_FILTERS = 10_000;

  private final Acls acls;

  public AclHandlers(Acls acls) {
    this.acls = acls;
  }

  public CreateAclsResponseData createAcls(CreateAclsRequest request) {
    var reply = new CreateAclsResponseData();
    List<AclBinding> valid = new ArrayList<>();
    for (AclCreation creation : request.aclCreations()) {
      ApiError error = ApiError.NONE;
      try {
        valid.add(checked(CreateAclsRequest.aclBinding(creation)));
      } catch (IllegalArgumentException e) {
        error = ApiErrors.of(new InvalidRequestException("Invalid ACL: " + e.getMessage(), e));
      }
      reply
          .results()
          .add(
              new AclCreationResult()
                  .setErrorCode(error.error().code())
                  .setErrorMessage(error.message()));
    }
    acls.create(valid);
    return reply;
  }

  public DescribeAclsResponseData describeAcls(DescribeAclsRequest request) {
    acls.refresh();
    return new DescribeAclsResponseData()
        .setResources(
            DescribeAclsResponse.aclsResources(acls.current().matching(request.filter())));
  }

  public DeleteAclsResponseData deleteAcls(DeleteAclsRequest request) {
    if (request.data().filters().size() > MAX_FILTERS) {
      throw new InvalidRequestException("Send at most %d filters at once.".formatted(MAX_FILTERS));
    }
    var reply = new DeleteAclsResponseData();
    for (List<AclBinding> deleted : acls.delete(request.filters())) {
      var result = new DeleteAclsFilterResult().setErrorMessage(null);
      for (AclBinding acl : deleted) {
        result.matchingAcls().add(DeleteAclsResponse.matchingAcl(acl, ApiError.NONE));
      }
      reply.filterResults().add(result);
    }
    return reply;
  }

  /** Kafka's own classes have already refused unknown codes, and "any". */
  private static AclBinding checked(AclBinding acl) {
    checkText("resource name", acl.pattern().name());
    checkText("principal", acl.entry().principal());
    checkText("host", acl.entry().host());
    if (acl.pattern().resourceType() == ResourceType.CLUSTER
        && !acl.pattern().name().equals(Resource.CLUSTER_NAME)) {
      throw new IllegalArgumentException("the cluster's name is " + Resource.CLUSTER_NAME + ".");
    }
    if (!acl.entry().principal().contains(":")) {
      throw new IllegalArgumentException(
          "the principal needs its type, as in User:%s.".formatted(acl.entry().principal()));
    }
    if (acl.entry().host().contains("/")) {
      CidrUtils.validate(acl.entry().host());
    }
    return acl;
  }

  private static void checkText(String what, String text) {
    if (text.isEmpty()
        || text.length() > MAX_TEXT_CHARS
        || text.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException(
          "the %s must have 1 to %d characters, and no control character."
              .formatted(what, MAX_TEXT_CHARS));
    }
  }
}
