locals {
  bootstrap_servers = "${aws_lb.bootstrap.dns_name}:${local.ports.kafka}"

  # For `aws ecs run-task --cli-input-json`.
  one_off = {
    for task, groups in {
      check = [aws_security_group.this["broker"].id]
      hello = [aws_security_group.this["client"].id, aws_security_group.hello.id]
    } :
    task => {
      cluster              = aws_ecs_cluster.this.name
      launchType           = "FARGATE"
      networkConfiguration = { awsvpcConfiguration = { subnets = local.subnet_ids, securityGroups = groups } }
    }
  }
}

output "bootstrap_servers" {
  description = "For Kafka clients, with SASL_SSL."
  value       = local.bootstrap_servers
}

output "http_url" {
  description = "For `frazil --url`."
  value       = "https://${aws_lb.bootstrap.dns_name}:${local.ports.http}"
}

output "authority_pem" {
  description = "The certificate that clients must trust."
  value       = tls_self_signed_cert.authority.cert_pem
}

output "admin_password_secret" {
  description = "The secret that holds the password of the user admin."
  value       = aws_secretsmanager_secret.this["FRAZIL_ADMIN_PASSWORD"].arn
}

output "client_security_group" {
  description = "Members of this group may connect."
  value       = aws_security_group.this["client"].id
}

output "table_bucket_arn" {
  description = "Where the tables are."
  value       = aws_s3tables_table_bucket.tables.arn
}

output "log_group" {
  description = "The CloudWatch log group of all tasks."
  value       = aws_cloudwatch_log_group.this.name
}

output "hello_task" {
  description = "Input for `aws ecs run-task` that sends one record."
  value       = jsonencode(merge(local.one_off.hello, { taskDefinition = aws_ecs_task_definition.hello.arn }))
}

output "check_task" {
  description = "Input for `aws ecs run-task` that runs `frazil check` with a broker's settings and role."
  value = jsonencode(merge(local.one_off.check, {
    taskDefinition = aws_ecs_task_definition.broker.arn
    overrides      = { containerOverrides = [{ name = "frazil", command = ["check"] }] }
  }))
}
