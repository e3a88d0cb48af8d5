# Everything here holds data, and refuses deletion unless allow_data_deletion is set.

resource "aws_s3_bucket" "log" {
  bucket_prefix = "${var.name}-log-"
  force_destroy = var.allow_data_deletion
}

resource "aws_s3_bucket_public_access_block" "log" {
  bucket                  = aws_s3_bucket.log.id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_policy" "log" {
  bucket = aws_s3_bucket_public_access_block.log.bucket
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "OnlyOverTls"
      Effect    = "Deny"
      Principal = "*"
      Action    = "s3:*"
      Resource  = [aws_s3_bucket.log.arn, "${aws_s3_bucket.log.arn}/*"]
      Condition = { Bool = { "aws:SecureTransport" = "false" } }
    }]
  })
}

# Never add a rule that expires objects: the brokers know which ones are still needed.
resource "aws_s3_bucket_lifecycle_configuration" "log" {
  bucket = aws_s3_bucket.log.id

  rule {
    id     = "abandoned-uploads"
    status = "Enabled"

    filter {}

    abort_incomplete_multipart_upload {
      days_after_initiation = 3
    }
  }
}

resource "aws_s3tables_table_bucket" "tables" {
  name          = "${var.name}-tables"
  force_destroy = var.allow_data_deletion
}

resource "aws_db_subnet_group" "metadata" {
  name       = var.name
  subnet_ids = local.subnet_ids
}

resource "aws_db_instance" "metadata" {
  identifier     = var.name
  engine         = "postgres"
  engine_version = "17"
  instance_class = var.database_class
  db_name        = "frazil"
  username       = "frazil"

  # Not one that RDS manages: that changes every week, and a task reads its secrets only once.
  password = random_password.database.result

  # A synchronous standby. Losing a commit would lose the order of acknowledged records.
  multi_az = true

  storage_type           = "gp3"
  allocated_storage      = 20
  max_allocated_storage  = 200
  storage_encrypted      = true
  db_subnet_group_name   = aws_db_subnet_group.metadata.name
  vpc_security_group_ids = [aws_security_group.this["database"].id]
  publicly_accessible    = false

  backup_retention_period   = 7
  deletion_protection       = !var.allow_data_deletion
  skip_final_snapshot       = var.allow_data_deletion
  final_snapshot_identifier = "${var.name}-final"
}

# This depends on all else, so a destroy meets it first and stops with the cluster still running.
resource "terraform_data" "deletion_guard" {
  input = var.allow_data_deletion

  provisioner "local-exec" {
    when    = destroy
    command = self.input ? "exit 0" : "echo This would delete data. Apply allow_data_deletion=true first. && exit 1"
  }

  depends_on = [
    aws_ecs_service.brokers,
    aws_athena_workgroup.this,
    aws_ecs_task_definition.hello,
    aws_s3_bucket_lifecycle_configuration.log,
    aws_s3_bucket_policy.log,
    aws_vpc_security_group_egress_rule.hello,
    aws_vpc_security_group_ingress_rule.from_network,
  ]
}
