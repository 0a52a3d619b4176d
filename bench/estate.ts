// A company's estate on AWS, made of public modules from terraform-aws-modules. `init` fetches them from GitHub.

const source = (name, tag, folder = '') =>
  `source = "git::https://github.com/terraform-aws-modules/terraform-aws-${name}.git${folder}?ref=v${tag}"`;

/** Four environments, each with a network and a key, and five services that each have a firewall, a role and three stores. */
export const estate = {
  'main.tf': `
    provider "aws" { s3_use_path_style = true }
    module "environment" {
      source   = "./environment"
      for_each = { dev = 0, test = 1, staging = 2, production = 3 }
      name     = each.key
      cidr     = cidrsubnet("10.0.0.0/8", 8, each.value)
    }
    output "environments" { value = module.environment }`,
  'environment/main.tf': `
    variable "name" { type = string }
    variable "cidr" { type = string }
    locals {
      zones    = ["us-east-1a", "us-east-1b", "us-east-1c"]
      services = { for service in ["accounts", "billing", "catalog", "orders", "search"] : service => "\${var.name}-\${service}" }
      tags     = { Environment = var.name }
    }
    module "vpc" {
      ${source('vpc', '6.6.0')}
      name                       = var.name
      cidr                       = var.cidr
      azs                        = local.zones
      public_subnets             = [for i, _ in local.zones : cidrsubnet(var.cidr, 8, i)]
      private_subnets            = [for i, _ in local.zones : cidrsubnet(var.cidr, 8, 10 + i)]
      database_subnets           = [for i, _ in local.zones : cidrsubnet(var.cidr, 8, 20 + i)]
      manage_default_network_acl = false
      tags                       = local.tags
    }
    module "key" {
      ${source('kms', '4.2.0')}
      aliases = [var.name]
      tags    = local.tags
    }
    module "firewall" {
      ${source('security-group', '5.3.1')}
      for_each            = local.services
      name                = each.value
      vpc_id              = module.vpc.vpc_id
      ingress_cidr_blocks = module.vpc.private_subnets_cidr_blocks
      ingress_rules       = ["https-443-tcp", "postgresql-tcp"]
      tags                = local.tags
    }
    module "bucket" {
      ${source('s3-bucket', '5.15.4')}
      for_each                              = local.services
      bucket                                = "example-\${each.value}"
      attach_deny_insecure_transport_policy = true
      server_side_encryption_configuration = {
        rule = { apply_server_side_encryption_by_default = { sse_algorithm = "aws:kms", kms_master_key_id = module.key.key_arn } }
      }
    }
    module "table" {
      ${source('dynamodb-table', '5.5.0')}
      for_each   = local.services
      name       = each.value
      hash_key   = "id"
      attributes = [{ name = "id", type = "S" }]
      tags       = local.tags
    }
    module "images" {
      ${source('ecr', '3.2.0')}
      for_each                          = local.services
      repository_name                   = each.value
      repository_read_write_access_arns = [module.role[each.key].arn]
      create_lifecycle_policy           = false
      tags                              = local.tags
    }
    module "role" {
      ${source('iam', '6.5.0', '//modules/iam-role')}
      for_each = local.services
      name     = each.value
      trust_policy_permissions = {
        Tasks = { actions = ["sts:AssumeRole"], principals = [{ type = "Service", identifiers = ["ecs-tasks.amazonaws.com"] }] }
      }
      create_inline_policy = true
      inline_policy_permissions = {
        Files = { actions = ["s3:GetObject"], resources = ["\${module.bucket[each.key].s3_bucket_arn}/*"] }
        Items = { actions = ["dynamodb:Query"], resources = [module.table[each.key].dynamodb_table_arn] }
      }
      tags = local.tags
    }
    output "roles" { value = { for service, role in module.role : service => role.arn } }
    output "subnets" { value = module.vpc.private_subnets }`,
};
