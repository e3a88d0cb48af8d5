# Clients find the cluster through the load balancer, and then connect to each broker directly.
locals {
  ports = { kafka = 9092, http = 8081 }

  group_paths = {
    for path in setproduct([["client", "balancer"], ["client", "broker"], ["balancer", "broker"]], keys(local.ports)) :
    join("-", flatten(path)) => { from = path[0][0], to = path[0][1], port = local.ports[path[1]] }
  }

  cidr_paths = {
    for path in setproduct(var.client_cidrs, ["balancer", "broker"], keys(local.ports)) :
    join("-", path) => { from = path[0], to = path[1], port = local.ports[path[2]] }
  }
}

resource "aws_security_group" "this" {
  for_each = toset(["client", "balancer", "broker", "database"])

  name        = "${var.name}-${each.key}"
  description = "Frazil ${each.key}"
  vpc_id      = local.vpc_id
}

resource "aws_vpc_security_group_ingress_rule" "from_group" {
  for_each = merge(local.group_paths, { database = { from = "broker", to = "database", port = 5432 } })

  security_group_id            = aws_security_group.this[each.value.to].id
  referenced_security_group_id = aws_security_group.this[each.value.from].id
  ip_protocol                  = "tcp"
  from_port                    = each.value.port
  to_port                      = each.value.port
}

resource "aws_vpc_security_group_ingress_rule" "from_network" {
  for_each = local.cidr_paths

  security_group_id = aws_security_group.this[each.value.to].id
  cidr_ipv4         = each.value.from
  ip_protocol       = "tcp"
  from_port         = each.value.port
  to_port           = each.value.port
}

resource "aws_vpc_security_group_egress_rule" "to_group" {
  for_each = aws_vpc_security_group_ingress_rule.from_group

  security_group_id            = each.value.referenced_security_group_id
  referenced_security_group_id = each.value.security_group_id
  ip_protocol                  = "tcp"
  from_port                    = each.value.from_port
  to_port                      = each.value.to_port
}

resource "aws_vpc_security_group_egress_rule" "broker_https" {
  security_group_id = aws_security_group.this["broker"].id
  cidr_ipv4         = "0.0.0.0/0"
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
}
