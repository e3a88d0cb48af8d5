# What it takes to see a first row with no machine in the VPC. Neither costs anything while idle.

# Sends one record as any client would: through the load balancer, with TLS and SCRAM.
resource "aws_ecs_task_definition" "hello" {
  family                   = "${var.name}-hello"
  requires_compatibilities = ["FARGATE"]
  network_mode             = "awsvpc"
  cpu                      = 256
  memory                   = 512
  execution_role_arn       = aws_iam_role.launcher.arn

  container_definitions = jsonencode([{
    name      = "hello"
    image     = "debian:stable-slim"
    essential = true
    command   = ["sh", "-ec", file("${path.module}/hello.sh")]
    environment = [
      { name = "AUTHORITY", value = tls_self_signed_cert.authority.cert_pem },
      { name = "BOOTSTRAP", value = local.bootstrap_servers },
    ]
    secrets          = [{ name = "PASSWORD", valueFrom = local.secret_references.FRAZIL_ADMIN_PASSWORD }]
    logConfiguration = local.logging
  }])
}

resource "aws_security_group" "hello" {
  name        = "${var.name}-hello"
  description = "Lets the hello task download its image and kcat"
  vpc_id      = local.vpc_id
}

resource "aws_vpc_security_group_egress_rule" "hello" {
  for_each = toset(["80", "443"])

  security_group_id = aws_security_group.hello.id
  cidr_ipv4         = "0.0.0.0/0"
  ip_protocol       = "tcp"
  from_port         = each.key
  to_port           = each.key
}

resource "aws_athena_workgroup" "this" {
  name          = var.name
  force_destroy = var.allow_data_deletion

  configuration {
    managed_query_results_configuration {
      enabled = true
    }
  }
}
