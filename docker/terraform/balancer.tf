# Passes TCP through, so TLS ends at the brokers.
resource "aws_lb" "bootstrap" {
  name                             = var.name
  load_balancer_type               = "network"
  internal                         = true
  subnets                          = local.subnet_ids
  security_groups                  = [aws_security_group.this["balancer"].id]
  enable_cross_zone_load_balancing = true
}

resource "aws_lb_target_group" "this" {
  for_each = local.ports

  name                 = "${var.name}-${each.key}"
  vpc_id               = local.vpc_id
  target_type          = "ip"
  protocol             = "TCP"
  port                 = each.value
  deregistration_delay = 15

  # ACLs and the limit on failed sign-ins go by the client's address.
  preserve_client_ip = true

  # Not readiness: ECS replaces a task that fails this, which would not mend a database failover.
  health_check {
    protocol            = "HTTPS"
    port                = local.ports.http
    path                = "/health/live"
    interval            = 10
    healthy_threshold   = 2
    unhealthy_threshold = 3
  }
}

resource "aws_lb_listener" "this" {
  for_each = local.ports

  load_balancer_arn = aws_lb.bootstrap.arn
  protocol          = "TCP"
  port              = each.value

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.this[each.key].arn
  }
}
