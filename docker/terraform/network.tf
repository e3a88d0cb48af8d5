locals {
  new_vpc = var.existing_vpc == null
  zones   = local.new_vpc ? var.zones : 0

  vpc_id          = local.new_vpc ? aws_vpc.this[0].id : var.existing_vpc.id
  subnet_ids      = local.new_vpc ? aws_subnet.private[*].id : var.existing_vpc.subnet_ids
  route_table_ids = local.new_vpc ? aws_route_table.private[*].id : var.existing_vpc.route_table_ids
}

data "aws_availability_zones" "usable" {
  # Fargate has no Arm machines there.
  exclude_zone_ids = ["use1-az3"]

  filter {
    name   = "zone-type"
    values = ["availability-zone"]
  }
}

resource "aws_vpc" "this" {
  count = local.new_vpc ? 1 : 0

  cidr_block           = var.vpc_cidr
  enable_dns_hostnames = true
  tags                 = { Name = var.name }
}

resource "aws_subnet" "private" {
  count = local.zones

  vpc_id            = local.vpc_id
  availability_zone = data.aws_availability_zones.usable.names[count.index]
  cidr_block        = cidrsubnet(var.vpc_cidr, 4, count.index)
  tags              = { Name = "${var.name}-private-${count.index}" }

  # A zone that the region gains later must not move the subnets.
  lifecycle {
    ignore_changes = [availability_zone]
  }
}

resource "aws_subnet" "public" {
  count = local.zones

  vpc_id            = local.vpc_id
  availability_zone = aws_subnet.private[count.index].availability_zone
  cidr_block        = cidrsubnet(var.vpc_cidr, 4, 8 + count.index)
  tags              = { Name = "${var.name}-public-${count.index}" }
}

resource "aws_internet_gateway" "this" {
  count = local.new_vpc ? 1 : 0

  vpc_id = local.vpc_id
}

resource "aws_route_table" "public" {
  count = local.new_vpc ? 1 : 0

  vpc_id = local.vpc_id

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.this[0].id
  }
}

resource "aws_route_table_association" "public" {
  count = local.zones

  subnet_id      = aws_subnet.public[count.index].id
  route_table_id = aws_route_table.public[0].id
}

resource "aws_eip" "nat" {
  count = local.zones

  domain = "vpc"
}

# For calls to the catalog, the image, secrets and logs. Records take the gateway endpoint.
resource "aws_nat_gateway" "this" {
  count = local.zones

  allocation_id = aws_eip.nat[count.index].id
  subnet_id     = aws_route_table_association.public[count.index].subnet_id
}

resource "aws_route_table" "private" {
  count = local.zones

  vpc_id = local.vpc_id

  route {
    cidr_block     = "0.0.0.0/0"
    nat_gateway_id = aws_nat_gateway.this[count.index].id
  }
}

resource "aws_route_table_association" "private" {
  count = local.zones

  subnet_id      = aws_subnet.private[count.index].id
  route_table_id = aws_route_table.private[count.index].id
}

# Free, whereas a NAT gateway bills every byte.
resource "aws_vpc_endpoint" "s3" {
  count = length(local.route_table_ids) > 0 ? 1 : 0

  vpc_id            = local.vpc_id
  service_name      = "com.amazonaws.${var.region}.s3"
  vpc_endpoint_type = "Gateway"
  route_table_ids   = local.route_table_ids
}
