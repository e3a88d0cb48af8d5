/**
 * Kafka's ACLs, stored in the metadata database and judged by Kafka's own authorizer. Start at
 * {@link io.frazil.broker.security.acl.Acls}.
 */
package io.frazil.broker.security.acl;
