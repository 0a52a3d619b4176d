# Amazon Web Services: hashicorp/aws. See docs/packs.md.
#
# Names match within a region. Ids and ARNs are unique everywhere, so links by them are global.
scope = [self.region]

# ---- Networks ----

# Templates, jobs and schedules are left out: they name a group without keeping an interface in it.
link "security_group_users" {
  reason = "A security group cannot be deleted while a network interface has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/27476"
  from = [
    aws_alb.security_groups,
    aws_lb.security_groups,
    aws_elb.security_groups,
    aws_efs_mount_target.security_groups,
    aws_mq_broker.security_groups,
    aws_network_interface.security_groups,
    aws_sagemaker_notebook_instance.security_groups,
    aws_apprunner_vpc_connector.security_groups,
    aws_instance.vpc_security_group_ids,
    aws_spot_instance_request.vpc_security_group_ids,
    aws_db_instance.vpc_security_group_ids,
    aws_db_proxy.vpc_security_group_ids,
    aws_db_proxy_endpoint.vpc_security_group_ids,
    aws_rds_cluster.vpc_security_group_ids,
    aws_docdb_cluster.vpc_security_group_ids,
    aws_docdbelastic_cluster.vpc_security_group_ids,
    aws_neptune_cluster.vpc_security_group_ids,
    aws_dms_replication_instance.vpc_security_group_ids,
    aws_redshift_cluster.vpc_security_group_ids,
    aws_redshift_endpoint_access.vpc_security_group_ids,
    aws_redshiftserverless_endpoint_access.vpc_security_group_ids,
    aws_timestreaminfluxdb_db_instance.vpc_security_group_ids,
    aws_apigatewayv2_vpc_link.security_group_ids,
    aws_dax_cluster.security_group_ids,
    aws_ec2_client_vpn_endpoint.security_group_ids,
    aws_ec2_instance_connect_endpoint.security_group_ids,
    aws_elasticache_cluster.security_group_ids,
    aws_elasticache_replication_group.security_group_ids,
    aws_elasticache_serverless_cache.security_group_ids,
    aws_memorydb_cluster.security_group_ids,
    aws_opensearchserverless_vpc_endpoint.security_group_ids,
    aws_redshiftserverless_workgroup.security_group_ids,
    aws_route53_resolver_endpoint.security_group_ids,
    aws_vpc_endpoint.security_group_ids,
    aws_vpclattice_service_network_vpc_association.security_group_ids,
    aws_fsx_lustre_file_system.security_group_ids,
    aws_fsx_ontap_file_system.security_group_ids,
    aws_fsx_openzfs_file_system.security_group_ids,
    aws_fsx_windows_file_system.security_group_ids,
    aws_appstream_fleet.vpc_config[*].security_group_ids,
    aws_eks_cluster.vpc_config[*].security_group_ids,
    aws_lambda_function.vpc_config[*].security_group_ids,
    aws_msk_serverless_cluster.vpc_config[*].security_group_ids,
    aws_synthetics_canary.vpc_config[*].security_group_ids,
    aws_elasticsearch_domain.vpc_options[*].security_group_ids,
    aws_opensearch_domain.vpc_options[*].security_group_ids,
    aws_opensearch_vpc_endpoint.vpc_options[*].security_group_ids,
    aws_ecs_service.network_configuration[*].security_groups,
    aws_grafana_workspace.vpc_configuration[*].security_group_ids,
    aws_msk_cluster.broker_node_group_info[*].security_groups,
    aws_mwaa_environment.network_configuration[*].security_group_ids,
    aws_transfer_server.endpoint_details[*].security_group_ids,
  ]
  to     = aws_security_group.id
  where  = try(from.desired_count, 1) != 0
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
}

link "security_group_peers" {
  reason = "A security group cannot be deleted while another group's rule names it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/27476"
  from = [
    aws_default_security_group.ingress[*].security_groups,
    aws_default_security_group.egress[*].security_groups,
    aws_security_group.ingress[*].security_groups,
    aws_security_group.egress[*].security_groups,
  ]
  to     = aws_security_group.id
  where  = to.revoke_rules_on_delete != true
  global = true
  holds { release = ["update", "detach"] }
}

link "security_group_rule_peer" {
  reason = "A security group cannot be deleted while another group's rule names it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/27476"
  from = [
    aws_vpc_security_group_ingress_rule.referenced_security_group_id,
    aws_vpc_security_group_egress_rule.referenced_security_group_id,
  ]
  to     = aws_security_group.id
  where  = to.revoke_rules_on_delete != true
  global = true
  holds { release = ["update", "replace"] }
}

claim "security_group_name" {
  reason = "Security group names are unique in a VPC."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/27476"
  type   = aws_security_group
  key    = [self.vpc_id, lower(self.name)]
}

# Reserved for documentation (RFC 5737), so a rule that waits on one of them lets nobody in.
locals {
  unrouted_addresses = [for host in range(1, 255) : "192.0.2.${host}/32"]
}

claim "security_group_rule" {
  reason = "A security group rejects a rule that it already has."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6276"
  type   = aws_security_group_rule
  keys   = [for cidr in self.cidr_blocks : [self.security_group_id, self.type, self.protocol, self.from_port, self.to_port, cidr]]
}

claim "security_group_rule" {
  reason = "A security group rejects a rule that it already has."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6276"
  type   = aws_vpc_security_group_ingress_rule
  key    = [self.security_group_id, "ingress", self.ip_protocol, self.from_port, self.to_port, self.cidr_ipv4]
  spare { cidr_ipv4 = local.unrouted_addresses }
}

claim "security_group_rule" {
  reason = "A security group rejects a rule that it already has."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6276"
  type   = aws_vpc_security_group_egress_rule
  key    = [self.security_group_id, "egress", self.ip_protocol, self.from_port, self.to_port, self.cidr_ipv4]
  spare { cidr_ipv4 = local.unrouted_addresses }
}

link "subnet_users" {
  reason = "A subnet cannot be deleted while it has a network interface."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/8536"
  from = [
    aws_alb.subnets,
    aws_lb.subnets,
    aws_elb.subnets,
    aws_apprunner_vpc_connector.subnets,
    aws_alb.subnet_mapping[*].subnet_id,
    aws_lb.subnet_mapping[*].subnet_id,
    aws_networkfirewall_firewall.subnet_mapping[*].subnet_id,
    aws_instance.subnet_id,
    aws_nat_gateway.subnet_id,
    aws_network_interface.subnet_id,
    aws_efs_mount_target.subnet_id,
    aws_ec2_instance_connect_endpoint.subnet_id,
    aws_ec2_client_vpn_network_association.subnet_id,
    aws_sagemaker_notebook_instance.subnet_id,
    aws_apigatewayv2_vpc_link.subnet_ids,
    aws_ec2_transit_gateway_vpc_attachment.subnet_ids,
    aws_elasticache_serverless_cache.subnet_ids,
    aws_mq_broker.subnet_ids,
    aws_opensearchserverless_vpc_endpoint.subnet_ids,
    aws_redshiftserverless_workgroup.subnet_ids,
    aws_vpc_endpoint.subnet_ids,
    aws_fsx_lustre_file_system.subnet_ids,
    aws_fsx_ontap_file_system.subnet_ids,
    aws_fsx_openzfs_file_system.subnet_ids,
    aws_fsx_windows_file_system.subnet_ids,
    aws_db_proxy.vpc_subnet_ids,
    aws_lambda_function.vpc_config[*].subnet_ids,
    aws_synthetics_canary.vpc_config[*].subnet_ids,
    aws_elasticsearch_domain.vpc_options[*].subnet_ids,
    aws_opensearch_domain.vpc_options[*].subnet_ids,
    aws_msk_cluster.broker_node_group_info[*].client_subnets,
    aws_mwaa_environment.network_configuration[*].subnet_ids,
    aws_route53_resolver_endpoint.ip_address[*].subnet_id,
    aws_transfer_server.endpoint_details[*].subnet_ids,
  ]
  to     = aws_subnet.id
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
}

link "subnet_spanners" {
  reason = "A subnet cannot be deleted while a service or cluster has a network interface in it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/9495"
  from = [
    aws_autoscaling_group.vpc_zone_identifier,
    aws_ecs_service.network_configuration[*].subnets,
    aws_eks_cluster.vpc_config[*].subnet_ids,
  ]
  to     = aws_subnet.id
  where  = try(from.desired_count, from.desired_capacity, 1) != 0
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
}

# Sixteen addresses stand for the range, so an overlap with a subnet up to sixteen times smaller is seen.
claim "subnet_range" {
  reason = "The subnets of a VPC cannot overlap."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/38704"
  type   = aws_subnet
  keys   = [for part in range(16) : [self.vpc_id, cidrhost(cidrsubnet(self.cidr_block, 4, part), 0)]]
}

claim "subnet_ipv6_range" {
  reason = "The subnets of a VPC cannot overlap."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/38704"
  type   = aws_subnet
  key    = [self.vpc_id, self.ipv6_cidr_block]
}

claim "route_destination" {
  reason = "A route table has one route for a destination."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/242"
  type   = aws_route
  keys   = [for to in [self.destination_cidr_block, self.destination_ipv6_cidr_block, self.destination_prefix_list_id] : [self.route_table_id, to]]
}

claim "subnet_route_table" {
  reason = "A subnet is associated with one route table."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/12198"
  type   = aws_route_table_association
  key    = [self.subnet_id]
}

claim "network_acl_rule_number" {
  reason = "Rule numbers are unique in each direction of a network ACL."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = aws_network_acl_rule
  key    = [self.network_acl_id, self.egress == true, self.rule_number]
}

claim "vpc_internet_gateway" {
  reason = "A VPC has one internet gateway."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/12198"
  type   = aws_internet_gateway
  key    = [self.vpc_id]
}

claim "dns_record" {
  reason = "A hosted zone has one record set of a name and type."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/12198"
  type   = aws_route53_record
  key    = [self.zone_id, self.type, coalesce(self.set_identifier, "-"), lower(trimsuffix(self.name, "."))]
  refuse = false
}

# ---- Load balancers and certificates ----

link "target_group_users" {
  reason = "A target group cannot be deleted while a listener or a rule forwards to it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/636"
  from = [
    aws_alb_listener.default_action[*].target_group_arn,
    aws_alb_listener.default_action[*].forward[*].target_group[*].arn,
    aws_lb_listener.default_action[*].target_group_arn,
    aws_lb_listener.default_action[*].forward[*].target_group[*].arn,
    aws_alb_listener_rule.action[*].target_group_arn,
    aws_alb_listener_rule.action[*].forward[*].target_group[*].arn,
    aws_lb_listener_rule.action[*].target_group_arn,
    aws_lb_listener_rule.action[*].forward[*].target_group[*].arn,
  ]
  to     = [aws_alb_target_group.arn, aws_alb_target_group.id, aws_lb_target_group.arn, aws_lb_target_group.id]
  global = true
  holds { release = ["update", "replace"] }
}

claim "target_group_name" {
  reason = "Target group names are unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/636"
  type   = [aws_alb_target_group, aws_lb_target_group]
  key    = [self.name]
}

claim "listener_port" {
  reason = "A load balancer has one listener on a port."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/12198"
  type   = [aws_alb_listener, aws_lb_listener]
  key    = [self.load_balancer_arn, self.port]
}

claim "listener_rule_priority" {
  reason = "A listener has one rule with a priority."
  source = "https://github.com/wellcomecollection/wellcomecollection.org/pull/6519"
  type   = [aws_alb_listener_rule, aws_lb_listener_rule]
  key    = [self.listener_arn, self.priority]
  spare { priority = range(max(1, self.priority - 500), min(50001, self.priority + 500)) }
}

link "certificate_users" {
  reason = "A certificate cannot be deleted while something serves it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/4712"
  from = [
    aws_alb_listener.certificate_arn,
    aws_lb_listener.certificate_arn,
    aws_alb_listener_certificate.certificate_arn,
    aws_lb_listener_certificate.certificate_arn,
    aws_api_gateway_domain_name.certificate_arn,
    aws_appsync_domain_name.certificate_arn,
    aws_cognito_user_pool_domain.certificate_arn,
    aws_vpclattice_service.certificate_arn,
    aws_api_gateway_domain_name.regional_certificate_arn,
    aws_apigatewayv2_domain_name.domain_name_configuration[*].certificate_arn,
    aws_cloudfront_distribution.viewer_certificate[*].acm_certificate_arn,
    aws_cloudfront_distribution.viewer_certificate[*].iam_certificate_id,
    aws_ec2_client_vpn_endpoint.server_certificate_arn,
    aws_elasticsearch_domain.domain_endpoint_options[*].custom_endpoint_certificate_arn,
    aws_opensearch_domain.domain_endpoint_options[*].custom_endpoint_certificate_arn,
    aws_elb.listener[*].ssl_certificate_id,
    aws_verifiedaccess_endpoint.domain_certificate_arn,
  ]
  to = [
    aws_acm_certificate.arn,
    aws_acm_certificate.id,
    aws_iam_server_certificate.arn,
    aws_iam_server_certificate.id,
  ]
  global = true
  holds { release = ["update"] }
}

claim "certificate_arn" {
  reason = "Any number of certificates can cover a domain."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/4712"
  type   = aws_acm_certificate
  key    = [self.arn]
}

claim "server_certificate_name" {
  reason = "Server certificate names are unique in an account."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/4712"
  type   = aws_iam_server_certificate
  key    = [lower(self.name)]
}

# ---- Compute and containers ----

link "launch_configuration_users" {
  reason = "A launch configuration cannot be deleted while an Auto Scaling group has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/8485"
  from   = aws_autoscaling_group.launch_configuration
  to     = [aws_launch_configuration.name, aws_launch_configuration.id]
  holds { release = ["update"] }
}

claim "launch_configuration_name" {
  reason = "Launch configuration names are unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/1026"
  type   = aws_launch_configuration
  key    = [self.name]
}

link "in_autoscaling_group" {
  reason = "Deleting an Auto Scaling group deletes its policies, schedules, hooks and attachments."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/9473"
  from = [
    aws_autoscaling_attachment.autoscaling_group_name,
    aws_autoscaling_group_tag.autoscaling_group_name,
    aws_autoscaling_lifecycle_hook.autoscaling_group_name,
    aws_autoscaling_policy.autoscaling_group_name,
    aws_autoscaling_schedule.autoscaling_group_name,
    aws_autoscaling_traffic_source_attachment.autoscaling_group_name,
  ]
  to        = [aws_autoscaling_group.name, aws_autoscaling_group.id]
  contained = true
}

claim "volume_device" {
  reason = "An instance has one volume at a device name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/12198"
  type   = aws_volume_attachment
  key    = [self.instance_id, self.device_name]
}

change "volumes_only_grow" {
  reason        = "An EBS volume cannot shrink."
  source        = "https://github.com/aws/aws-cli/issues/4216"
  type          = aws_ebs_volume
  condition     = after.size >= before.size
  error_message = "The volume has ${before.size} GiB and cannot shrink to ${after.size}."
}

change "root_volumes_only_grow" {
  reason        = "An EBS volume cannot shrink."
  source        = "https://github.com/aws/aws-cli/issues/4216"
  type          = aws_instance
  condition     = try(after.root_block_device[0].volume_size >= before.root_block_device[0].volume_size, true)
  error_message = "The root volume has ${before.root_block_device[0].volume_size} GiB and cannot shrink."
}

link "compute_environment_users" {
  reason = "A compute environment cannot be deleted while a job queue has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/2044"
  from   = aws_batch_job_queue.compute_environment_order[*].compute_environment
  to     = aws_batch_compute_environment.arn
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
}

# Version 6 of the provider renamed the attribute.
claim "compute_environment_name" {
  reason = "Compute environment names are unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/2044"
  type   = aws_batch_compute_environment
  key    = [try(self.name, self.compute_environment_name)]
}

settle "compute_environment_released" {
  reason   = "A job queue lets go of a compute environment a little after its update."
  source   = "https://github.com/hashicorp/terraform-provider-aws/issues/46925"
  type     = aws_batch_compute_environment
  action   = "delete"
  on_error = "(?i)ClientException.*(job ?queue|being modified)"
  timeout  = "5m"
}

link "cluster_capacity_providers" {
  reason = "A capacity provider cannot be deleted while a cluster lists it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/14393"
  from = [
    aws_ecs_cluster_capacity_providers.capacity_providers,
    aws_ecs_cluster_capacity_providers.default_capacity_provider_strategy[*].capacity_provider,
  ]
  to = aws_ecs_capacity_provider.name
  holds { release = ["update", "detach"] }
}

link "service_capacity_providers" {
  reason = "A capacity provider cannot be deleted while it is in a service's strategy."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/14393"
  from   = aws_ecs_service.capacity_provider_strategy[*].capacity_provider
  to     = aws_ecs_capacity_provider.name
  holds { release = ["update"] }
}

claim "capacity_provider_name" {
  reason = "Capacity provider names are unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/14393"
  type   = aws_ecs_capacity_provider
  key    = [self.name]
}

claim "capacity_provider_group" {
  reason = "An Auto Scaling group serves one capacity provider."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/14393"
  type   = aws_ecs_capacity_provider
  keys   = [for group in self.auto_scaling_group_provider : [group.auto_scaling_group_arn]]
}

claim "ecs_service_name" {
  reason = "Service names are unique in a cluster."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/12198"
  type   = aws_ecs_service
  key    = [self.cluster, self.name]
}

link "scaling_target" {
  reason = "Deleting a service or a table ends its scaling."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/9473"
  from   = aws_appautoscaling_target.resource_id
  to = [
    "service/${basename(aws_ecs_service.cluster)}/${aws_ecs_service.name}",
    "table/${aws_dynamodb_table.name}",
  ]
  contained = true
}

link "in_scaling_target" {
  reason    = "Scaling policies and schedules go with their target."
  source    = "https://github.com/hashicorp/terraform-provider-aws/issues/9473"
  from      = [aws_appautoscaling_policy.resource_id, aws_appautoscaling_scheduled_action.resource_id]
  to        = aws_appautoscaling_target.resource_id
  where     = from.scalable_dimension == to.scalable_dimension
  contained = true
}

link "eks_cluster_nodes" {
  reason = "A cluster cannot be deleted while it has node groups or Fargate profiles."
  source = "https://github.com/hashicorp/terraform/issues/37560"
  from   = [aws_eks_node_group.cluster_name, aws_eks_fargate_profile.cluster_name]
  to     = [aws_eks_cluster.name, aws_eks_cluster.id]
  holds { release = ["replace"] }
}

link "in_eks_cluster" {
  reason = "Deleting a cluster deletes its add-ons and access settings."
  source = "https://github.com/hashicorp/terraform/issues/37560"
  from = [
    aws_eks_access_entry.cluster_name,
    aws_eks_access_policy_association.cluster_name,
    aws_eks_addon.cluster_name,
    aws_eks_identity_provider_config.cluster_name,
    aws_eks_pod_identity_association.cluster_name,
  ]
  to        = [aws_eks_cluster.name, aws_eks_cluster.id]
  contained = true
}

link "in_eks_access_entry" {
  reason    = "Deleting an access entry takes its policies with it."
  source    = "https://github.com/hashicorp/terraform/issues/37560"
  from      = aws_eks_access_policy_association.principal_arn
  to        = aws_eks_access_entry.principal_arn
  where     = from.cluster_name == to.cluster_name
  contained = true
}

claim "eks_node_group_name" {
  reason = "Node group names are unique in a cluster."
  source = "https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1191"
  type   = aws_eks_node_group
  key    = [self.cluster_name, self.node_group_name]
}

link "in_ecr_repository" {
  reason    = "Deleting a repository deletes its policies."
  source    = "https://github.com/hashicorp/terraform-provider-aws/issues/9473"
  from      = [aws_ecr_lifecycle_policy.repository, aws_ecr_repository_policy.repository]
  to        = [aws_ecr_repository.name, aws_ecr_repository.id]
  contained = true
}

# ---- Functions, events and APIs ----

link "in_lambda_function" {
  reason = "Deleting a function deletes its permissions, aliases and settings."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/41166"
  from = [
    aws_lambda_alias.function_name,
    aws_lambda_function_event_invoke_config.function_name,
    aws_lambda_function_recursion_config.function_name,
    aws_lambda_function_url.function_name,
    aws_lambda_permission.function_name,
    aws_lambda_provisioned_concurrency_config.function_name,
    aws_lambda_runtime_management_config.function_name,
  ]
  to        = [aws_lambda_function.function_name, aws_lambda_function.arn, aws_lambda_function.id]
  where     = try(to.skip_destroy, false) != true
  contained = true
}

link "in_lambda_alias" {
  reason = "Deleting an alias deletes its permissions and settings."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/12917"
  from = [
    aws_lambda_function_event_invoke_config.qualifier,
    aws_lambda_permission.qualifier,
    aws_lambda_provisioned_concurrency_config.qualifier,
  ]
  to        = aws_lambda_alias.name
  where     = from.function_name == to.function_name
  contained = true
}

claim "lambda_statement_id" {
  reason = "Statement ids are unique in a function's policy."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/48042"
  type   = aws_lambda_permission
  key    = [self.function_name, coalesce(self.qualifier, "-"), self.statement_id]
}

link "event_rule_targets" {
  reason = "An event rule cannot be deleted while it has targets."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/18519"
  from   = aws_cloudwatch_event_target.rule
  to     = aws_cloudwatch_event_rule.name
  where  = from.event_bus_name == to.event_bus_name
  holds { release = ["replace"] }
}

link "in_log_group" {
  reason = "Deleting a log group deletes its streams, filters and policies."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/9473"
  from = [
    aws_cloudwatch_log_data_protection_policy.log_group_name,
    aws_cloudwatch_log_index_policy.log_group_name,
    aws_cloudwatch_log_metric_filter.log_group_name,
    aws_cloudwatch_log_stream.log_group_name,
    aws_cloudwatch_log_subscription_filter.log_group_name,
  ]
  to        = [aws_cloudwatch_log_group.name, aws_cloudwatch_log_group.id]
  where     = try(to.skip_destroy, false) != true
  contained = true
}

link "api_deployment_users" {
  reason = "A deployment cannot be deleted while a stage points to it."
  source = "https://github.com/hashicorp/terraform/issues/25495"
  from   = [aws_api_gateway_stage.deployment_id, aws_apigatewayv2_stage.deployment_id]
  to     = [aws_api_gateway_deployment.id, aws_apigatewayv2_deployment.id]
  holds { release = ["update"] }
}

claim "api_deployment_id" {
  reason = "An API can have any number of deployments."
  source = "https://github.com/hashicorp/terraform/issues/25495"
  type   = [aws_api_gateway_deployment, aws_apigatewayv2_deployment]
  key    = [self.id]
}

# Never detached: the API would be open meanwhile.
link "api_authorizer_users" {
  reason = "An authorizer cannot be deleted while a method or a route has it."
  source = "https://github.com/hashicorp/terraform/issues/25495"
  from   = [aws_api_gateway_method.authorizer_id, aws_apigatewayv2_route.authorizer_id]
  to     = [aws_api_gateway_authorizer.id, aws_apigatewayv2_authorizer.id]
  holds { release = ["update"] }
}

link "api_stage_mappings" {
  reason = "A stage cannot be deleted while a domain is mapped to it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/19805"
  from   = aws_api_gateway_base_path_mapping.stage_name
  to     = aws_api_gateway_stage.stage_name
  where  = from.api_id == to.rest_api_id
  holds { release = ["replace"] }
}

link "in_api_stage" {
  reason    = "Deleting a stage deletes its method settings."
  source    = "https://github.com/hashicorp/terraform-provider-aws/issues/1832"
  from      = aws_api_gateway_method_settings.stage_name
  to        = aws_api_gateway_stage.stage_name
  where     = from.rest_api_id == to.rest_api_id
  contained = true
}

link "in_api_method" {
  reason    = "Deleting a method deletes its integration and responses."
  source    = "https://github.com/hashicorp/terraform-provider-aws/issues/1832"
  from      = [aws_api_gateway_integration.resource_id, aws_api_gateway_method_response.resource_id]
  to        = aws_api_gateway_method.resource_id
  where     = from.http_method == to.http_method
  contained = true
}

link "in_api_integration" {
  reason    = "Deleting an integration deletes its responses."
  source    = "https://github.com/hashicorp/terraform-provider-aws/issues/1832"
  from      = aws_api_gateway_integration_response.resource_id
  to        = aws_api_gateway_integration.resource_id
  where     = from.http_method == to.http_method
  contained = true
}

claim "api_route_key" {
  reason = "An API has one route with a key."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/12198"
  type   = aws_apigatewayv2_route
  key    = [self.api_id, self.route_key]
}

settle "cognito_domain_released" {
  reason   = "A deleted custom domain stays taken for some minutes."
  source   = "https://github.com/hashicorp/terraform-provider-aws/issues/28124"
  type     = aws_cognito_user_pool_domain
  action   = "create"
  on_error = "InvalidParameterException.*(already|CNAME)"
  timeout  = "20m"
}

# ---- CloudFront and WAF ----

# Never detached: the distribution would serve without its protection meanwhile.
link "distribution_parts" {
  reason = "CloudFront cannot delete what a distribution uses."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/33047"
  from = [
    aws_cloudfront_distribution.default_cache_behavior[*].cache_policy_id,
    aws_cloudfront_distribution.default_cache_behavior[*].origin_request_policy_id,
    aws_cloudfront_distribution.default_cache_behavior[*].response_headers_policy_id,
    aws_cloudfront_distribution.default_cache_behavior[*].trusted_key_groups,
    aws_cloudfront_distribution.default_cache_behavior[*].realtime_log_config_arn,
    aws_cloudfront_distribution.default_cache_behavior[*].function_association[*].function_arn,
    aws_cloudfront_distribution.ordered_cache_behavior[*].cache_policy_id,
    aws_cloudfront_distribution.ordered_cache_behavior[*].origin_request_policy_id,
    aws_cloudfront_distribution.ordered_cache_behavior[*].response_headers_policy_id,
    aws_cloudfront_distribution.ordered_cache_behavior[*].trusted_key_groups,
    aws_cloudfront_distribution.ordered_cache_behavior[*].realtime_log_config_arn,
    aws_cloudfront_distribution.ordered_cache_behavior[*].function_association[*].function_arn,
    aws_cloudfront_distribution.origin[*].origin_access_control_id,
    aws_cloudfront_distribution.origin[*].s3_origin_config[*].origin_access_identity,
    aws_cloudfront_distribution.origin[*].vpc_origin_config[*].vpc_origin_id,
    aws_cloudfront_distribution.web_acl_id,
  ]
  to = [
    aws_cloudfront_cache_policy.id,
    aws_cloudfront_origin_request_policy.id,
    aws_cloudfront_response_headers_policy.id,
    aws_cloudfront_key_group.id,
    aws_cloudfront_origin_access_control.id,
    aws_cloudfront_vpc_origin.id,
    aws_cloudfront_function.arn,
    aws_cloudfront_realtime_log_config.arn,
    aws_cloudfront_origin_access_identity.cloudfront_access_identity_path,
    aws_wafv2_web_acl.arn,
  ]
  global = true
  holds { release = ["update"] }
}

link "public_key_users" {
  reason = "A public key cannot be deleted while a key group has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/19093"
  from   = aws_cloudfront_key_group.items
  to     = aws_cloudfront_public_key.id
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
}

claim "cloudfront_cache_policy_name" {
  reason = "The name is unique in an account."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/33047"
  type   = aws_cloudfront_cache_policy
  key    = [self.name]
}

claim "cloudfront_origin_request_policy_name" {
  reason = "The name is unique in an account."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/33047"
  type   = aws_cloudfront_origin_request_policy
  key    = [self.name]
}

claim "cloudfront_response_headers_policy_name" {
  reason = "The name is unique in an account."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/33047"
  type   = aws_cloudfront_response_headers_policy
  key    = [self.name]
}

claim "cloudfront_origin_access_control_name" {
  reason = "The name is unique in an account."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/33047"
  type   = aws_cloudfront_origin_access_control
  key    = [self.name]
}

claim "cloudfront_key_group_name" {
  reason = "The name is unique in an account."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/33047"
  type   = aws_cloudfront_key_group
  key    = [self.name]
}

claim "cloudfront_public_key_name" {
  reason = "The name is unique in an account."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/33047"
  type   = aws_cloudfront_public_key
  key    = [self.name]
}

claim "cloudfront_function_name" {
  reason = "The name is unique in an account."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/33047"
  type   = aws_cloudfront_function
  key    = [self.name]
}

locals {
  waf_reference = "arn:[^\"]+/(?:ipset|regexpatternset|rulegroup)/[-\\w/]+"
}

# Statements nest, so the ARNs are looked for at every depth.
link "waf_references" {
  reason = "WAF cannot delete a set or a rule group that a rule refers to."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/17601"
  from = [
    regexall(local.waf_reference, jsonencode(aws_wafv2_web_acl.rule)),
    regexall(local.waf_reference, jsonencode(aws_wafv2_rule_group.rule)),
    regexall(local.waf_reference, jsonencode(aws_wafv2_web_acl_rule.statement)),
  ]
  to     = [aws_wafv2_ip_set.arn, aws_wafv2_regex_pattern_set.arn, aws_wafv2_rule_group.arn]
  global = true
  holds { release = ["update"] }
}

claim "waf_ip_set_name" {
  reason = "The name is unique in a WAF scope."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/17601"
  type   = aws_wafv2_ip_set
  key    = [self.scope, self.name]
}

claim "waf_regex_pattern_set_name" {
  reason = "The name is unique in a WAF scope."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/17601"
  type   = aws_wafv2_regex_pattern_set
  key    = [self.scope, self.name]
}

claim "waf_rule_group_name" {
  reason = "The name is unique in a WAF scope."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/17601"
  type   = aws_wafv2_rule_group
  key    = [self.scope, self.name]
}

claim "waf_web_acl_name" {
  reason = "The name is unique in a WAF scope."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/17601"
  type   = aws_wafv2_web_acl
  key    = [self.scope, self.name]
}

# ---- Databases ----

link "db_parameter_group_users" {
  reason = "A parameter group cannot be deleted while a database has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6448"
  from = [
    aws_db_instance.parameter_group_name,
    aws_rds_cluster_instance.db_parameter_group_name,
    aws_neptune_cluster_instance.neptune_parameter_group_name,
  ]
  to = [
    aws_db_parameter_group.name,
    aws_db_parameter_group.id,
    aws_neptune_parameter_group.name,
    aws_neptune_parameter_group.id,
  ]
  where = try(to.skip_destroy, false) != true
  holds { release = ["update"] }
}

claim "db_parameter_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6448"
  type   = [aws_db_parameter_group, aws_neptune_parameter_group]
  key    = [self.name]
}

link "cluster_parameter_group_users" {
  reason = "A parameter group cannot be deleted while a database has it."
  source = "https://github.com/terraform-aws-modules/terraform-aws-rds-aurora/issues/466"
  from = [
    aws_rds_cluster.db_cluster_parameter_group_name,
    aws_docdb_cluster.db_cluster_parameter_group_name,
    aws_neptune_cluster.neptune_cluster_parameter_group_name,
  ]
  to = [
    aws_rds_cluster_parameter_group.name,
    aws_rds_cluster_parameter_group.id,
    aws_docdb_cluster_parameter_group.name,
    aws_docdb_cluster_parameter_group.id,
    aws_neptune_cluster_parameter_group.name,
    aws_neptune_cluster_parameter_group.id,
  ]
  holds { release = ["update"] }
}

claim "cluster_parameter_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/terraform-aws-modules/terraform-aws-rds-aurora/issues/466"
  type = [
    aws_rds_cluster_parameter_group,
    aws_docdb_cluster_parameter_group,
    aws_neptune_cluster_parameter_group,
  ]
  key = [self.name]
}

link "option_group_users" {
  reason = "An option group cannot be deleted while a database has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/4597"
  from   = aws_db_instance.option_group_name
  to     = [aws_db_option_group.name, aws_db_option_group.id]
  where  = try(to.skip_destroy, false) != true
  holds { release = ["update"] }
}

claim "option_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/4597"
  type   = aws_db_option_group
  key    = [self.name]
}

link "cache_parameter_group_users" {
  reason = "A parameter group cannot be deleted while a database has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6448"
  from   = [aws_elasticache_cluster.parameter_group_name, aws_elasticache_replication_group.parameter_group_name]
  to     = [aws_elasticache_parameter_group.name, aws_elasticache_parameter_group.id]
  holds { release = ["update"] }
}

claim "cache_parameter_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6448"
  type   = aws_elasticache_parameter_group
  key    = [self.name]
}

link "memorydb_parameter_group_users" {
  reason = "A parameter group cannot be deleted while a database has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6448"
  from   = aws_memorydb_cluster.parameter_group_name
  to     = [aws_memorydb_parameter_group.name, aws_memorydb_parameter_group.id]
  holds { release = ["update"] }
}

claim "memorydb_parameter_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6448"
  type   = aws_memorydb_parameter_group
  key    = [self.name]
}

link "dax_parameter_group_users" {
  reason = "A parameter group cannot be deleted while a database has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6448"
  from   = aws_dax_cluster.parameter_group_name
  to     = [aws_dax_parameter_group.name, aws_dax_parameter_group.id]
  holds { release = ["update"] }
}

claim "dax_parameter_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6448"
  type   = aws_dax_parameter_group
  key    = [self.name]
}

link "redshift_parameter_group_users" {
  reason = "A parameter group cannot be deleted while a database has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6448"
  from   = aws_redshift_cluster.cluster_parameter_group_name
  to     = [aws_redshift_parameter_group.name, aws_redshift_parameter_group.id]
  holds { release = ["update"] }
}

claim "redshift_parameter_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6448"
  type   = aws_redshift_parameter_group
  key    = [self.name]
}

link "db_subnet_group_users" {
  reason = "A subnet group cannot be deleted while a database has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/512"
  from = [
    aws_db_instance.db_subnet_group_name,
    aws_rds_cluster.db_subnet_group_name,
    aws_docdb_cluster.db_subnet_group_name,
    aws_neptune_cluster.neptune_subnet_group_name,
  ]
  to = [
    aws_db_subnet_group.name,
    aws_db_subnet_group.id,
    aws_docdb_subnet_group.name,
    aws_docdb_subnet_group.id,
    aws_neptune_subnet_group.name,
    aws_neptune_subnet_group.id,
  ]
  holds { release = ["update"] }
}

claim "db_subnet_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/512"
  type   = [aws_db_subnet_group, aws_docdb_subnet_group, aws_neptune_subnet_group]
  key    = [self.name]
}

link "cache_subnet_group_users" {
  reason = "A subnet group cannot be deleted while a database has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/512"
  from   = [aws_elasticache_cluster.subnet_group_name, aws_elasticache_replication_group.subnet_group_name]
  to     = [aws_elasticache_subnet_group.name, aws_elasticache_subnet_group.id]
  holds { release = ["update"] }
}

claim "cache_subnet_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/512"
  type   = aws_elasticache_subnet_group
  key    = [self.name]
}

link "memorydb_subnet_group_users" {
  reason = "A subnet group cannot be deleted while a database has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/512"
  from   = aws_memorydb_cluster.subnet_group_name
  to     = [aws_memorydb_subnet_group.name, aws_memorydb_subnet_group.id]
  holds { release = ["update"] }
}

claim "memorydb_subnet_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/512"
  type   = aws_memorydb_subnet_group
  key    = [self.name]
}

link "dax_subnet_group_users" {
  reason = "A subnet group cannot be deleted while a database has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/512"
  from   = aws_dax_cluster.subnet_group_name
  to     = [aws_dax_subnet_group.name, aws_dax_subnet_group.id]
  holds { release = ["update"] }
}

claim "dax_subnet_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/512"
  type   = aws_dax_subnet_group
  key    = [self.name]
}

link "redshift_subnet_group_users" {
  reason = "A subnet group cannot be deleted while a database has it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/512"
  from   = aws_redshift_cluster.cluster_subnet_group_name
  to     = [aws_redshift_subnet_group.name, aws_redshift_subnet_group.id]
  holds { release = ["update"] }
}

claim "redshift_subnet_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/512"
  type   = aws_redshift_subnet_group
  key    = [self.name]
}

settle "database_group_released" {
  reason = "A database leaves its old group some time after its update."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/6448"
  type = [
    aws_db_option_group,
    aws_db_parameter_group,
    aws_rds_cluster_parameter_group,
    aws_docdb_cluster_parameter_group,
    aws_neptune_parameter_group,
    aws_neptune_cluster_parameter_group,
    aws_elasticache_parameter_group,
    aws_memorydb_parameter_group,
    aws_redshift_parameter_group,
  ]
  action   = "delete"
  on_error = "Invalid(DB|Cache|Cluster)?(Parameter|Option)GroupState"
  timeout  = "10m"
}

link "subnet_group_subnets" {
  reason = "A subnet group is made of subnets."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/16419"
  from   = [aws_db_subnet_group.subnet_ids, aws_docdb_subnet_group.subnet_ids, aws_neptune_subnet_group.subnet_ids]
  to     = aws_subnet.id
  global = true
}

change "subnet_group_stays_in_vpc" {
  reason = "A subnet group cannot move to another VPC."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/16419"
  type   = [aws_db_subnet_group, aws_docdb_subnet_group, aws_neptune_subnet_group]
  condition = alltrue([
    for subnet in targets(after, "subnet_group_subnets") :
    subnet.vpc_id == try(coalesce(before.vpc_id), targets(before, "subnet_group_subnets")[0].vpc_id, subnet.vpc_id)
  ])
  otherwise     = "replace"
  error_message = "The new subnets are in another VPC, which takes a new subnet group."
}

change "database_keeps_subnet_group" {
  reason = "A database can change its subnet group only to move to another VPC."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/512"
  type   = aws_db_instance
  condition = after.db_subnet_group_name == before.db_subnet_group_name ? true : try(
    coalesce(targets(after, "db_subnet_group_users")[0].vpc_id) != targets(before, "db_subnet_group_users")[0].vpc_id,
    true,
  )
  error_message = "Both subnet groups are in the same VPC. Keep the group, and change its subnets instead."
}

# Only versions with the same major part are compared: a major upgrade has other rules in each engine.
link "db_replica" {
  reason = "Read replicas take a minor version before their primary."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/22107"
  from   = aws_db_instance.replicate_source_db
  to     = [aws_db_instance.identifier, aws_db_instance.arn]
  where  = contains(["mariadb", "mysql", "postgres"], to.engine) && try(from.region == to.region || startswith(from.replicate_source_db, "arn:"), true)
  global = true
  invariant {
    condition = try(
      regex(local.major_version, from.engine_version) != regex(local.major_version, to.engine_version) ||
      regex(local.minor_version, from.engine_version)[0] >= regex(local.minor_version, to.engine_version)[0],
      true,
    )
    error_message = "A read replica needs at least its primary's minor version."
  }
}

locals {
  major_version = "^.*\\."
  minor_version = "\\.(\\d+)$"
}

link "cluster_instances" {
  reason = "A database cluster cannot be deleted while it has instances. Its data is in the cluster, not in them."
  source = "https://github.com/hashicorp/terraform/issues/37560"
  from = [
    aws_rds_cluster_instance.cluster_identifier,
    aws_docdb_cluster_instance.cluster_identifier,
    aws_neptune_cluster_instance.cluster_identifier,
  ]
  to = [
    aws_rds_cluster.cluster_identifier,
    aws_rds_cluster.id,
    aws_docdb_cluster.cluster_identifier,
    aws_docdb_cluster.id,
    aws_neptune_cluster.cluster_identifier,
    aws_neptune_cluster.id,
  ]
  holds { release = ["replace"] }
}

link "in_dynamodb_table" {
  reason = "Deleting a table deletes its items and settings."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    aws_dynamodb_contributor_insights.table_name,
    aws_dynamodb_kinesis_streaming_destination.table_name,
    aws_dynamodb_table_item.table_name,
  ]
  to        = [aws_dynamodb_table.name, aws_dynamodb_table.id]
  contained = true
}

# ---- Buckets ----

link "in_bucket" {
  reason = "Deleting a bucket deletes its settings."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    aws_s3_bucket_abac.bucket,
    aws_s3_bucket_accelerate_configuration.bucket,
    aws_s3_bucket_acl.bucket,
    aws_s3_bucket_analytics_configuration.bucket,
    aws_s3_bucket_cors_configuration.bucket,
    aws_s3_bucket_intelligent_tiering_configuration.bucket,
    aws_s3_bucket_inventory.bucket,
    aws_s3_bucket_lifecycle_configuration.bucket,
    aws_s3_bucket_logging.bucket,
    aws_s3_bucket_metric.bucket,
    aws_s3_bucket_notification.bucket,
    aws_s3_bucket_object_lock_configuration.bucket,
    aws_s3_bucket_ownership_controls.bucket,
    aws_s3_bucket_policy.bucket,
    aws_s3_bucket_public_access_block.bucket,
    aws_s3_bucket_replication_configuration.bucket,
    aws_s3_bucket_request_payment_configuration.bucket,
    aws_s3_bucket_server_side_encryption_configuration.bucket,
    aws_s3_bucket_versioning.bucket,
    aws_s3_bucket_website_configuration.bucket,
  ]
  to        = [aws_s3_bucket.bucket, aws_s3_bucket.id]
  contained = true
}

link "objects_in_bucket" {
  reason    = "With force_destroy, deleting a bucket deletes its objects."
  source    = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from      = [aws_s3_bucket_object.bucket, aws_s3_object.bucket, aws_s3_object_copy.bucket]
  to        = [aws_s3_bucket.bucket, aws_s3_bucket.id]
  where     = to.force_destroy == true
  contained = true
}

link "bucket_not_empty" {
  reason = "Without force_destroy, a bucket cannot be deleted while it has objects."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from   = [aws_s3_bucket_object.bucket, aws_s3_object.bucket, aws_s3_object_copy.bucket]
  to     = [aws_s3_bucket.bucket, aws_s3_bucket.id]
  where  = to.force_destroy != true
  holds { release = ["update"] }
}

claim "one_change_per_bucket" {
  reason = "A bucket takes one change of its settings at a time."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/33552"
  type = [
    aws_s3_bucket_abac,
    aws_s3_bucket_accelerate_configuration,
    aws_s3_bucket_acl,
    aws_s3_bucket_analytics_configuration,
    aws_s3_bucket_cors_configuration,
    aws_s3_bucket_intelligent_tiering_configuration,
    aws_s3_bucket_inventory,
    aws_s3_bucket_lifecycle_configuration,
    aws_s3_bucket_logging,
    aws_s3_bucket_metric,
    aws_s3_bucket_notification,
    aws_s3_bucket_object_lock_configuration,
    aws_s3_bucket_ownership_controls,
    aws_s3_bucket_policy,
    aws_s3_bucket_public_access_block,
    aws_s3_bucket_replication_configuration,
    aws_s3_bucket_request_payment_configuration,
    aws_s3_bucket_server_side_encryption_configuration,
    aws_s3_bucket_versioning,
    aws_s3_bucket_website_configuration,
  ]
  key    = [self.bucket]
  during = "operation"
}

claim "bucket_policy" {
  reason = "A bucket has one policy, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket_policy
  key    = [self.bucket]
  refuse = false
}

settle "bucket_busy" {
  reason = "A bucket may still be busy with the last change."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/33552"
  type = [
    aws_s3_bucket,
    aws_s3_bucket_lifecycle_configuration,
    aws_s3_bucket_policy,
    aws_s3_bucket_public_access_block,
    aws_s3_bucket_server_side_encryption_configuration,
    aws_s3_bucket_versioning,
  ]
  action   = ["create", "update", "delete"]
  on_error = "OperationAborted"
  timeout  = "2m"
}

# ---- IAM and keys ----

link "role_policies" {
  reason = "A role cannot be deleted while it has policies."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/46270"
  from   = [aws_iam_role_policy.role, aws_iam_role_policy_attachment.role]
  to     = [aws_iam_role.name, aws_iam_role.id]
  holds { release = ["replace"] }
}

link "role_lists" {
  reason = "A role must leave its instance profiles and attachments before it is deleted."
  source = "https://github.com/hashicorp/terraform/issues/2761"
  from   = [aws_iam_instance_profile.role, aws_iam_policy_attachment.roles]
  to     = [aws_iam_role.name, aws_iam_role.id]
  holds { release = ["update", "detach"] }
}

link "user_parts" {
  reason = "A user cannot be deleted while it has policies, groups or credentials."
  source = "https://github.com/hashicorp/terraform/issues/2761"
  from = [
    aws_iam_access_key.user,
    aws_iam_user_group_membership.user,
    aws_iam_user_login_profile.user,
    aws_iam_user_policy.user,
    aws_iam_user_policy_attachment.user,
  ]
  to = [aws_iam_user.name, aws_iam_user.id]
  holds { release = ["replace"] }
}

link "user_lists" {
  reason = "A user must leave its groups and attachments before it is deleted."
  source = "https://github.com/hashicorp/terraform/issues/2761"
  from   = [aws_iam_group_membership.users, aws_iam_policy_attachment.users]
  to     = [aws_iam_user.name, aws_iam_user.id]
  holds { release = ["update", "detach"] }
}

link "group_parts" {
  reason = "A group cannot be deleted while it has policies or members."
  source = "https://github.com/hashicorp/terraform/issues/2761"
  from   = [aws_iam_group_membership.group, aws_iam_group_policy.group, aws_iam_group_policy_attachment.group]
  to     = [aws_iam_group.name, aws_iam_group.id]
  holds { release = ["replace"] }
}

link "group_lists" {
  reason = "A group must lose its members and attachments before it is deleted."
  source = "https://github.com/hashicorp/terraform/issues/2761"
  from   = [aws_iam_user_group_membership.groups, aws_iam_policy_attachment.groups]
  to     = [aws_iam_group.name, aws_iam_group.id]
  holds { release = ["update", "detach"] }
}

link "exclusive_in_role" {
  reason    = "A new role has none of the old one's policies."
  source    = "https://github.com/hashicorp/terraform-provider-aws/issues/46270"
  from      = [aws_iam_role_policies_exclusive.role_name, aws_iam_role_policy_attachments_exclusive.role_name]
  to        = [aws_iam_role.name, aws_iam_role.id]
  contained = true
}

link "policy_attachments" {
  reason = "A policy cannot be deleted while it is attached."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/8629"
  from = [
    aws_iam_group_policy_attachment.policy_arn,
    aws_iam_role_policy_attachment.policy_arn,
    aws_iam_user_policy_attachment.policy_arn,
    aws_iam_policy_attachment.policy_arn,
  ]
  to     = [aws_iam_policy.arn, aws_iam_policy.id]
  global = true
  holds { release = ["replace"] }
}

link "policy_lists" {
  reason = "A policy cannot be deleted while it is attached."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32906"
  from = [
    aws_iam_role.managed_policy_arns,
    aws_iam_group_policy_attachments_exclusive.policy_arns,
    aws_iam_role_policy_attachments_exclusive.policy_arns,
    aws_iam_user_policy_attachments_exclusive.policy_arns,
  ]
  to     = [aws_iam_policy.arn, aws_iam_policy.id]
  global = true
  holds { release = ["update", "detach"] }
}

# Never detached: that would widen what the role or the user may do.
link "permissions_boundaries" {
  reason = "A policy cannot be deleted while it is a permissions boundary."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32906"
  from   = [aws_iam_role.permissions_boundary, aws_iam_user.permissions_boundary]
  to     = [aws_iam_policy.arn, aws_iam_policy.id]
  global = true
  holds { release = ["update"] }
}

claim "role_name" {
  reason = "The name is unique in an account, whatever its case or path."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32906"
  type   = aws_iam_role
  key    = [lower(self.name)]
}

claim "policy_name" {
  reason = "The name is unique in an account, whatever its case or path."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32906"
  type   = aws_iam_policy
  key    = [lower(self.name)]
}

claim "user_name" {
  reason = "The name is unique in an account, whatever its case or path."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32906"
  type   = aws_iam_user
  key    = [lower(self.name)]
}

claim "group_name" {
  reason = "The name is unique in an account, whatever its case or path."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32906"
  type   = aws_iam_group
  key    = [lower(self.name)]
}

claim "instance_profile_name" {
  reason = "The name is unique in an account, whatever its case or path."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32906"
  type   = aws_iam_instance_profile
  key    = [lower(self.name)]
}

claim "role_attachment" {
  reason = "Attaching twice is one attachment, so detaching last would undo both."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_iam_role_policy_attachment
  key    = [self.role, self.policy_arn]
  refuse = false
}

claim "user_attachment" {
  reason = "Attaching twice is one attachment, so detaching last would undo both."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_iam_user_policy_attachment
  key    = [self.user, self.policy_arn]
  refuse = false
}

claim "group_attachment" {
  reason = "Attaching twice is one attachment, so detaching last would undo both."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_iam_group_policy_attachment
  key    = [self.group, self.policy_arn]
  refuse = false
}

claim "role_inline_policy" {
  reason = "A role has one inline policy of a name, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_iam_role_policy
  key    = [self.role, self.name]
  refuse = false
}

settle "principal_spreads" {
  reason = "A new role or user takes a moment to be known to other services."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/22549"
  type = [
    aws_iam_role,
    aws_kms_key,
    aws_ecr_repository_policy,
    aws_s3_bucket_policy,
    aws_secretsmanager_secret_policy,
    aws_ses_identity_policy,
    aws_sesv2_email_identity_policy,
    aws_sns_topic_policy,
    aws_sqs_queue_policy,
    aws_efs_file_system_policy,
    aws_backup_vault_policy,
    aws_glue_resource_policy,
    aws_opensearch_domain_policy,
    aws_lambda_permission,
  ]
  action   = ["create", "update"]
  on_error = "InvalidPolicy\\b|(?i:invalid principal|unsupported principal|PrincipalNotFound|principal was invalid)"
  timeout  = "2m"
}

settle "role_spreads" {
  reason = "A new role takes a moment before a service can assume it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/22549"
  type = [
    aws_cloudwatch_event_target,
    aws_codebuild_project,
    aws_codedeploy_deployment_group,
    aws_codepipeline,
    aws_ecs_service,
    aws_glue_crawler,
    aws_iot_topic_rule,
    aws_kinesis_firehose_delivery_stream,
    aws_lambda_function,
    aws_pipes_pipe,
    aws_scheduler_schedule,
    aws_sfn_state_machine,
  ]
  action   = ["create", "update"]
  on_error = "(?i)cannot be assumed|(unable|not authorized) to assume|sts:AssumeRole"
  timeout  = "2m"
}

link "kms_key_users" {
  reason = "What a key encrypts is unreadable from the moment that its deletion is scheduled."
  source = "https://github.com/infrahouse/terraform-aws-secret/issues/51"
  from = [
    aws_cloudtrail.kms_key_id,
    aws_cloudwatch_log_group.kms_key_id,
    aws_secretsmanager_secret.kms_key_id,
    aws_kinesis_stream.kms_key_id,
    aws_ebs_volume.kms_key_id,
    aws_efs_file_system.kms_key_id,
    aws_db_instance.kms_key_id,
    aws_rds_cluster.kms_key_id,
    aws_docdb_cluster.kms_key_id,
    aws_redshift_cluster.kms_key_id,
    aws_elasticache_replication_group.kms_key_id,
    aws_sns_topic.kms_master_key_id,
    aws_sqs_queue.kms_master_key_id,
    aws_lambda_function.kms_key_arn,
    aws_backup_vault.kms_key_arn,
    aws_neptune_cluster.kms_key_arn,
    aws_dynamodb_table.server_side_encryption[*].kms_key_arn,
    aws_ebs_default_kms_key.key_arn,
    aws_kms_alias.target_key_id,
    aws_ssm_parameter.key_id,
    aws_s3_bucket_server_side_encryption_configuration.rule[*].apply_server_side_encryption_by_default[*].kms_master_key_id,
  ]
  to     = [aws_kms_key.arn, aws_kms_key.id, aws_kms_key.key_id]
  global = true
  holds { release = ["update"] }
}

claim "kms_key_id" {
  reason = "Keys have no names."
  source = "https://github.com/infrahouse/terraform-aws-secret/issues/51"
  type   = aws_kms_key
  key    = [self.id]
}

claim "kms_alias_name" {
  reason = "Alias names are unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/12198"
  type   = aws_kms_alias
  key    = [self.name]
}

# ---- Objects that move to another address ----

# A renamed block is a create and a delete of one name. Run together, the create fails, or adopts what the delete then
# removes. These claims only order the two, since sharing such a name can be harmless.

claim "bucket_name" {
  reason = "One bucket at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket
  key    = [self.bucket]
  refuse = false
}

claim "queue_name" {
  reason = "One queue at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_sqs_queue
  key    = [self.name]
  refuse = false
}

claim "topic_name" {
  reason = "One topic at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_sns_topic
  key    = [self.name]
  refuse = false
}

claim "log_group_name" {
  reason = "One log group at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_cloudwatch_log_group
  key    = [self.name]
  refuse = false
}

claim "alarm_name" {
  reason = "One alarm at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_cloudwatch_metric_alarm
  key    = [self.alarm_name]
  refuse = false
}

claim "event_rule_name" {
  reason = "One event rule at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_cloudwatch_event_rule
  key    = [self.event_bus_name, self.name]
  refuse = false
}

claim "parameter_name" {
  reason = "One parameter at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_ssm_parameter
  key    = [self.name]
  refuse = false
}

claim "table_name" {
  reason = "One table at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_dynamodb_table
  key    = [self.name]
  refuse = false
}

claim "function_name" {
  reason = "One function at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_lambda_function
  key    = [self.function_name]
  refuse = false
}

claim "repository_name" {
  reason = "One repository at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_ecr_repository
  key    = [self.name]
  refuse = false
}

claim "ecs_cluster_name" {
  reason = "One ECS cluster at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_ecs_cluster
  key    = [self.name]
  refuse = false
}

claim "key_pair_name" {
  reason = "One key pair at a time has a name."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_key_pair
  key    = [self.key_name]
  refuse = false
}

claim "object_key" {
  reason = "An object with the same key overwrites the old one, which a later delete would remove."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = [aws_s3_bucket_object, aws_s3_object]
  key    = [self.bucket, self.key]
  refuse = false
}

claim "queue_policy" {
  reason = "A queue has one policy, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_sqs_queue_policy
  key    = [self.queue_url]
  refuse = false
}

claim "topic_policy" {
  reason = "A topic has one policy, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_sns_topic_policy
  key    = [self.arn]
  refuse = false
}

claim "subscription" {
  reason = "Subscribing again returns the old subscription, which a later delete would remove."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_sns_topic_subscription
  key    = [self.topic_arn, self.protocol, self.endpoint]
  refuse = false
}

claim "user_inline_policy" {
  reason = "A policy with the same name overwrites the old one, which a later delete would remove."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_iam_user_policy
  key    = [self.user, self.name]
  refuse = false
}

claim "group_inline_policy" {
  reason = "A policy with the same name overwrites the old one, which a later delete would remove."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_iam_group_policy
  key    = [self.group, self.name]
  refuse = false
}

claim "bucket_cors" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket_cors_configuration
  key    = [self.bucket]
  refuse = false
}

claim "bucket_encryption" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket_server_side_encryption_configuration
  key    = [self.bucket]
  refuse = false
}

claim "bucket_lifecycle" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket_lifecycle_configuration
  key    = [self.bucket]
  refuse = false
}

claim "bucket_logging" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket_logging
  key    = [self.bucket]
  refuse = false
}

claim "bucket_notification" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket_notification
  key    = [self.bucket]
  refuse = false
}

claim "bucket_ownership" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket_ownership_controls
  key    = [self.bucket]
  refuse = false
}

claim "bucket_public_access" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket_public_access_block
  key    = [self.bucket]
  refuse = false
}

claim "bucket_replication" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket_replication_configuration
  key    = [self.bucket]
  refuse = false
}

claim "bucket_versioning" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket_versioning
  key    = [self.bucket]
  refuse = false
}

claim "bucket_website" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = aws_s3_bucket_website_configuration
  key    = [self.bucket]
  refuse = false
}
