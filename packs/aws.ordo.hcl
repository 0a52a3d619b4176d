# Amazon Web Services: hashicorp/aws. See docs/packs.md.
#
# Names match within a region. Ids and ARNs are unique everywhere, so links by them are global.
#
# A type that no evidence block of a rule lists is only ordered by that rule: no source was found for it.
scope = [self.region]

# ---- What a delete costs ----

stores_data = [
  # Databases, caches and search
  aws_db_instance, aws_rds_cluster, aws_rds_global_cluster, aws_rds_shard_group, aws_docdb_cluster,
  aws_docdb_global_cluster, aws_docdbelastic_cluster, aws_neptune_cluster, aws_neptune_global_cluster,
  aws_neptunegraph_graph, aws_dsql_cluster, aws_dynamodb_table, aws_dynamodb_global_table,
  aws_dynamodb_table_replica, aws_keyspaces_keyspace, aws_keyspaces_table, aws_qldb_ledger, aws_redshift_cluster,
  aws_redshiftserverless_namespace, aws_timestreamwrite_database, aws_timestreamwrite_table,
  aws_timestreaminfluxdb_db_cluster, aws_timestreaminfluxdb_db_instance, aws_odb_cloud_autonomous_vm_cluster,
  aws_odb_cloud_exadata_infrastructure, aws_odb_cloud_vm_cluster, aws_lightsail_database, aws_finspace_kx_cluster,
  aws_finspace_kx_database, aws_finspace_kx_environment, aws_finspace_kx_volume, aws_elasticache_cluster,
  aws_elasticache_global_replication_group, aws_elasticache_replication_group, aws_elasticache_serverless_cache,
  aws_memorydb_cluster, aws_memorydb_multi_region_cluster, aws_elasticsearch_domain, aws_opensearch_domain,
  aws_opensearchserverless_collection, aws_cloudsearch_domain, aws_kendra_index, aws_qbusiness_application,
  aws_athena_database, aws_glue_catalog, aws_glue_catalog_database, aws_glue_catalog_table, aws_glue_registry,
  aws_glue_schema, aws_cloudfront_key_value_store,
  # Buckets, disks, file systems, and machines with disks of their own
  aws_s3_bucket, aws_s3_directory_bucket, aws_s3control_bucket, aws_s3files_file_system, aws_s3tables_namespace,
  aws_s3tables_table, aws_s3tables_table_bucket, aws_s3vectors_index, aws_s3vectors_vector_bucket, aws_glacier_vault,
  aws_media_store_container, aws_lightsail_bucket, aws_lightsail_disk, aws_lightsail_instance, aws_ebs_volume,
  aws_eip,
  aws_ebs_volume_copy, aws_efs_file_system, aws_fsx_file_cache, aws_fsx_lustre_file_system,
  aws_fsx_ontap_file_system, aws_fsx_ontap_storage_virtual_machine, aws_fsx_ontap_volume,
  aws_fsx_openzfs_file_system, aws_fsx_openzfs_volume, aws_fsx_windows_file_system,
  aws_storagegateway_cached_iscsi_volume, aws_storagegateway_gateway, aws_storagegateway_stored_iscsi_volume,
  aws_instance, aws_spot_instance_request, aws_emr_cluster, aws_eks_cluster, aws_workspaces_workspace,
  aws_cloud9_environment_ec2, aws_codecatalyst_dev_environment, aws_sagemaker_domain,
  aws_sagemaker_notebook_instance, aws_sagemaker_space, aws_sagemaker_user_profile,
  # Backups and images
  aws_backup_vault, aws_backup_logically_air_gapped_vault, aws_db_snapshot, aws_db_snapshot_copy,
  aws_db_cluster_snapshot, aws_db_instance_automated_backups_replication, aws_rds_cluster_snapshot_copy,
  aws_docdb_cluster_snapshot, aws_neptune_cluster_snapshot, aws_memorydb_snapshot, aws_redshift_cluster_snapshot,
  aws_redshiftserverless_snapshot, aws_ebs_snapshot, aws_ebs_snapshot_copy, aws_ebs_snapshot_import, aws_fsx_backup,
  aws_fsx_openzfs_snapshot, aws_kinesisanalyticsv2_application_snapshot, aws_ami, aws_ami_copy,
  aws_ami_from_instance,
  # Messages, logs, findings and work in progress
  aws_sqs_queue, aws_mq_broker, aws_msk_cluster, aws_msk_serverless_cluster, aws_msk_topic, aws_kinesis_stream,
  aws_kinesis_video_stream, aws_kinesis_firehose_delivery_stream, aws_kinesisanalyticsv2_application,
  aws_cloudwatch_event_archive, aws_cloudwatch_log_group, aws_cloudwatch_log_stream, aws_cloudtrail_event_data_store,
  aws_prometheus_workspace, aws_grafana_workspace, aws_mwaa_environment, aws_sfn_state_machine,
  aws_securitylake_data_lake, aws_guardduty_detector, aws_detective_graph, aws_macie2_account,
  aws_securityhub_account, aws_auditmanager_assessment, aws_codebuild_report_group,
  # Repositories and models
  aws_ecr_repository, aws_ecrpublic_repository, aws_codeartifact_domain, aws_codeartifact_repository,
  aws_codecommit_repository, aws_codecatalyst_project, aws_codecatalyst_source_repository, aws_dataexchange_data_set,
  aws_dataexchange_revision, aws_dataexchange_revision_assets, aws_datazone_domain, aws_datazone_project,
  aws_bedrock_custom_model, aws_bedrockagent_knowledge_base, aws_bedrockagentcore_memory,
  aws_comprehend_document_classifier, aws_comprehend_entity_recognizer, aws_rekognition_collection,
  aws_rekognition_project, aws_sagemaker_feature_group, aws_sagemaker_mlflow_app,
  aws_sagemaker_mlflow_tracking_server, aws_sagemaker_model_package_group, aws_location_geofence_collection,
  aws_location_tracker,
  # Keys and secrets
  aws_kms_key, aws_kms_external_key, aws_kms_replica_key, aws_kms_replica_external_key, aws_cloudhsm_v2_cluster,
  aws_cloudhsm_v2_hsm, aws_paymentcryptography_key, aws_acmpca_certificate_authority, aws_secretsmanager_secret,
  aws_ssm_parameter, aws_iam_access_key, aws_iam_service_specific_credential, aws_iam_user_login_profile,
  aws_iam_virtual_mfa_device, aws_iot_certificate, aws_lightsail_bucket_access_key, aws_lightsail_key_pair,
  aws_api_gateway_api_key,
  # People, accounts, and containers of what others made
  aws_cognito_identity_pool, aws_cognito_user, aws_cognito_user_pool, aws_directory_service_directory,
  aws_identitystore_user, aws_connect_instance, aws_customerprofiles_domain, aws_pinpoint_app,
  aws_pinpointsmsvoicev2_opt_out_list, aws_sesv2_contact_list, aws_workmail_organization, aws_workmail_user,
  aws_quicksight_account_subscription, aws_quicksight_namespace, aws_verifiedpermissions_policy_store,
  aws_organizations_account, aws_route53_zone, aws_cloudformation_stack, aws_cloudformation_stack_instances,
  aws_cloudformation_stack_set_instance, aws_serverlessapplicationrepository_cloudformation_stack,
  aws_servicecatalog_provisioned_product,
]

# Left out on purpose: a listener carries other states' rules; a listener rule may have a priority or a target that
# its configuration does not set; aws_iam_policy_attachment and aws_iam_group_membership take everyone with them.
disposable = [
  aws_iam_group_policy, aws_iam_group_policy_attachment, aws_iam_role_policy, aws_iam_role_policy_attachment,
  aws_iam_user_group_membership, aws_iam_user_policy, aws_iam_user_policy_attachment,
  aws_vpc_security_group_egress_rule, aws_vpc_security_group_ingress_rule, aws_cloudwatch_event_target,
  aws_api_gateway_base_path_mapping,
]

protected "final_snapshot_unnamed" {
  reason = "A database is deleted only with a name for its final snapshot, or with skip_final_snapshot."
  type   = [aws_db_instance, aws_rds_cluster, aws_docdb_cluster, aws_neptune_cluster, aws_redshift_cluster]
  where  = self.skip_final_snapshot != true && (self.final_snapshot_identifier == null || self.final_snapshot_identifier == "")
}

protected "instance_termination" {
  reason = "An instance with disable_api_termination cannot be terminated."
  type   = aws_instance
  where  = self.disable_api_termination == true && try(self.force_destroy, false) != true
}

protected "deletion_protection_active" {
  reason = "Its deletion protection is on."
  type   = [aws_cognito_user_pool, aws_verifiedpermissions_policy_store]
  where  = self.deletion_protection == "ACTIVE" || self.deletion_protection == "ENABLED"
}

protected "event_data_store_termination" {
  reason = "Its termination protection is on."
  type   = aws_cloudtrail_event_data_store
  where  = self.termination_protection_enabled == true
}

protected "object_legal_hold" {
  reason = "An object under a legal hold is deleted only with force_destroy."
  type   = [aws_s3_bucket_object, aws_s3_object, aws_s3_object_copy]
  where  = self.object_lock_legal_hold_status == "ON" && self.force_destroy != true
}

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
  evidence {
    types = [aws_security_group, aws_instance, aws_network_interface]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_DeleteSecurityGroup.html"
    says  = "Deleting a group that an instance or a network interface has fails with DependencyViolation."
  }
  evidence {
    types = [aws_alb, aws_lb, aws_elb, aws_vpc_endpoint]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/delete-vpc.md"
    says  = "Load balancers, NAT and transit gateways and interface endpoints keep network interfaces in a VPC."
  }
  evidence {
    types = [aws_db_instance]
    docs  = "https://github.com/awsdocs/amazon-rds-user-guide/blob/f2e9ed35fb/doc_source/USER_VPC.WorkingWithRDSInstanceinaVPC.md"
    says  = "A database instance gets a network interface in the VPC."
  }
  evidence {
    types = [aws_rds_cluster]
    docs  = "https://github.com/awsdocs/amazon-aurora-user-guide/blob/7a931b460f/doc_source/USER_VPC.WorkingWithRDSInstanceinaVPC.md"
    says  = "A cluster gets a network interface in the VPC."
  }
  evidence {
    types = [aws_elasticache_cluster, aws_elasticache_replication_group]
    docs  = "https://github.com/awsdocs/amazon-elasticache-docs/blob/7ed0a8ac05/doc_source/redis/TroubleshootingConnections.md"
    says  = "Each cache node has a network interface in the VPC."
  }
  evidence {
    types = [aws_lambda_function]
    docs  = "https://github.com/awsdocs/aws-lambda-developer-guide/blob/c5f6ee44c8/doc_source/configuration-vpc.md"
    says  = "A function has a network interface for each of its subnets and its set of groups."
  }
  evidence {
    types = [aws_ecs_service]
    docs  = "https://github.com/awsdocs/amazon-ecs-developer-guide/blob/49232cf2ab/doc_source/task-networking-awsvpc.md"
    says  = "Each task gets a network interface of its own, with the given groups."
  }
  evidence {
    types = [aws_eks_cluster]
    docs  = "https://docs.aws.amazon.com/eks/latest/APIReference/API_VpcConfigRequest.html"
    says  = "A cluster keeps network interfaces in its subnets, with its groups."
  }
  evidence {
    types = [aws_efs_mount_target]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/elasticfilesystem-2015-02-01/CreateMountTarget"
    says  = "A mount target has a network interface in its subnet, with its groups."
  }
  evidence {
    types = [aws_mq_broker]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/mq-2017-11-27/CreateBroker"
    says  = "A broker has a network interface in the account's VPC."
  }
  evidence {
    types = [aws_msk_cluster]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/kafka-2018-11-14/BrokerNodeGroupInfo"
    says  = "A cluster has network interfaces in its client subnets, with its groups."
  }
  evidence {
    types = [aws_sagemaker_notebook_instance]
    docs  = "https://docs.aws.amazon.com/sagemaker/latest/APIReference/API_CreateNotebookInstance.html"
    says  = "A notebook has a network interface in its subnet, with its groups."
  }
  evidence {
    types = [aws_ec2_instance_connect_endpoint]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_Ec2InstanceConnectEndpoint.html"
    says  = "An endpoint is created with a network interface."
  }
  evidence {
    types = [
      aws_fsx_lustre_file_system, aws_fsx_ontap_file_system, aws_fsx_openzfs_file_system,
      aws_fsx_windows_file_system,
    ]
    docs = "https://docs.aws.amazon.com/fsx/latest/APIReference/API_CreateFileSystem.html"
    says = "A file system of any of the four kinds is reached through network interfaces with its groups."
  }
  evidence {
    types = [aws_elasticsearch_domain, aws_opensearch_domain]
    docs  = "https://github.com/awsdocs/amazon-opensearch-service-developer-guide/blob/66871726cc/doc_source/vpc.md"
    says  = "A domain in a VPC has a network interface in its subnets for each data node."
  }
  evidence {
    types = [aws_apigatewayv2_vpc_link]
    docs  = "https://github.com/awsdocs/amazon-api-gateway-developer-guide/blob/6060e21e42/doc_source/http-api-vpc-links.md"
    says  = "A VPC link has network interfaces in the account."
  }
}

link "security_group_peers" {
  reason = "A security group cannot be deleted while another group's rule names it."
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
  evidence {
    types = [aws_default_security_group, aws_security_group]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_DeleteSecurityGroup.html"
    says  = "Deleting a group that another group of the VPC refers to fails with DependencyViolation."
  }
}

link "security_group_rule_peer" {
  reason = "A security group cannot be deleted while another group's rule names it."
  from = [
    aws_vpc_security_group_ingress_rule.referenced_security_group_id,
    aws_vpc_security_group_egress_rule.referenced_security_group_id,
  ]
  to     = aws_security_group.id
  where  = to.revoke_rules_on_delete != true
  global = true
  holds { release = ["update", "replace"] }
  evidence {
    types = [aws_vpc_security_group_ingress_rule, aws_vpc_security_group_egress_rule, aws_security_group]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_DeleteSecurityGroup.html"
    says  = "Deleting a group that another group of the VPC refers to fails with DependencyViolation."
  }
}

claim "security_group_name" {
  reason = "Security group names are unique in a VPC."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/27476"
  type   = aws_security_group
  key    = [self.vpc_id, lower(self.name)]
  evidence {
    types = [aws_security_group]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_CreateSecurityGroup.html"
    says  = "Two groups of one VPC cannot have the same name."
  }
}

# Reserved for documentation (RFC 5737), so a rule that waits on one of them lets nobody in.
locals {
  unrouted_addresses = [for host in range(1, 255) : "192.0.2.${host}/32"]
}

claim "security_group_rule" {
  reason = "A security group rejects a rule that it already has."
  type   = aws_security_group_rule
  keys = [
    for source in flatten([self.cidr_blocks, self.ipv6_cidr_blocks, self.prefix_list_ids]) :
    [self.security_group_id, self.type, self.protocol, self.from_port, self.to_port, source]
  ]
  evidence {
    types = [aws_security_group_rule]
    code  = "https://github.com/hashicorp/terraform-provider-aws/blob/0d90774d0f/internal/service/ec2/vpc_security_group_rule.go"
    says  = "Authorizing an ingress or egress rule that the group has fails with InvalidPermission.Duplicate."
  }
}

claim "security_group_rule" {
  reason = "A security group rejects a rule that it already has."
  type   = aws_security_group_rule
  key = [
    self.security_group_id, self.type, self.protocol, self.from_port, self.to_port,
    self.self == true ? self.security_group_id : self.source_security_group_id,
  ]
  evidence {
    types = [aws_security_group_rule]
    code  = "https://github.com/hashicorp/terraform-provider-aws/blob/0d90774d0f/internal/service/ec2/vpc_security_group_rule.go"
    says  = "Authorizing an ingress or egress rule that the group has fails with InvalidPermission.Duplicate."
  }
}

claim "security_group_rule" {
  reason = "A security group rejects a rule that it already has."
  type   = aws_vpc_security_group_ingress_rule
  key    = [self.security_group_id, "ingress", self.ip_protocol, self.from_port, self.to_port, self.cidr_ipv4]
  spare { cidr_ipv4 = local.unrouted_addresses }
  evidence {
    types = [aws_vpc_security_group_ingress_rule]
    code  = "https://github.com/hashicorp/terraform-provider-aws/blob/0d90774d0f/internal/service/ec2/vpc_security_group_rule.go"
    says  = "Authorizing an ingress or egress rule that the group has fails with InvalidPermission.Duplicate."
  }
}

claim "security_group_rule" {
  reason = "A security group rejects a rule that it already has."
  type   = aws_vpc_security_group_egress_rule
  key    = [self.security_group_id, "egress", self.ip_protocol, self.from_port, self.to_port, self.cidr_ipv4]
  spare { cidr_ipv4 = local.unrouted_addresses }
  evidence {
    types = [aws_vpc_security_group_egress_rule]
    code  = "https://github.com/hashicorp/terraform-provider-aws/blob/0d90774d0f/internal/service/ec2/vpc_security_group_rule.go"
    says  = "Authorizing an ingress or egress rule that the group has fails with InvalidPermission.Duplicate."
  }
}

claim "security_group_rule" {
  reason = "A security group rejects a rule that it already has."
  type   = aws_vpc_security_group_ingress_rule
  keys = [
    for source in [self.cidr_ipv6, self.prefix_list_id, self.referenced_security_group_id] :
    [self.security_group_id, "ingress", self.ip_protocol, self.from_port, self.to_port, source]
  ]
  evidence {
    types = [aws_vpc_security_group_ingress_rule]
    code  = "https://github.com/hashicorp/terraform-provider-aws/blob/0d90774d0f/internal/service/ec2/vpc_security_group_rule.go"
    says  = "Authorizing an ingress or egress rule that the group has fails with InvalidPermission.Duplicate."
  }
}

claim "security_group_rule" {
  reason = "A security group rejects a rule that it already has."
  type   = aws_vpc_security_group_egress_rule
  keys = [
    for source in [self.cidr_ipv6, self.prefix_list_id, self.referenced_security_group_id] :
    [self.security_group_id, "egress", self.ip_protocol, self.from_port, self.to_port, source]
  ]
  evidence {
    types = [aws_vpc_security_group_egress_rule]
    code  = "https://github.com/hashicorp/terraform-provider-aws/blob/0d90774d0f/internal/service/ec2/vpc_security_group_rule.go"
    says  = "Authorizing an ingress or egress rule that the group has fails with InvalidPermission.Duplicate."
  }
}

# Never detached: most of these need a certain number of zones, or lose a zone's traffic with its subnet.
link "subnet_users" {
  reason = "A subnet cannot be deleted while it has a network interface."
  from = [
    aws_apprunner_vpc_connector.subnets,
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
    aws_fsx_lustre_file_system.subnet_ids,
    aws_fsx_ontap_file_system.subnet_ids,
    aws_fsx_openzfs_file_system.subnet_ids,
    aws_fsx_windows_file_system.subnet_ids,
    aws_db_proxy.vpc_subnet_ids,
    aws_elasticsearch_domain.vpc_options[*].subnet_ids,
    aws_opensearch_domain.vpc_options[*].subnet_ids,
    aws_msk_cluster.broker_node_group_info[*].client_subnets,
    aws_mwaa_environment.network_configuration[*].subnet_ids,
    aws_route53_resolver_endpoint.ip_address[*].subnet_id,
    aws_transfer_server.endpoint_details[*].subnet_ids,
  ]
  to     = aws_subnet.id
  global = true
  holds { release = ["update"] }
  evidence {
    types = [aws_subnet, aws_instance, aws_network_interface]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/subnet-deleting.md"
    says  = "A subnet with a network interface in it, such as an instance's, cannot be deleted."
  }
  evidence {
    types = [aws_nat_gateway, aws_ec2_transit_gateway_vpc_attachment]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/delete-vpc.md"
    says  = "Load balancers, NAT and transit gateways and interface endpoints keep network interfaces in a VPC."
  }
  evidence {
    types = [aws_efs_mount_target]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/elasticfilesystem-2015-02-01/CreateMountTarget"
    says  = "A mount target has a network interface in its subnet, with its groups."
  }
  evidence {
    types = [aws_mq_broker]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/mq-2017-11-27/CreateBroker"
    says  = "A broker has a network interface in the account's VPC."
  }
  evidence {
    types = [aws_msk_cluster]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/kafka-2018-11-14/BrokerNodeGroupInfo"
    says  = "A cluster has network interfaces in its client subnets, with its groups."
  }
  evidence {
    types = [aws_sagemaker_notebook_instance]
    docs  = "https://docs.aws.amazon.com/sagemaker/latest/APIReference/API_CreateNotebookInstance.html"
    says  = "A notebook has a network interface in its subnet, with its groups."
  }
  evidence {
    types = [aws_ec2_instance_connect_endpoint]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_Ec2InstanceConnectEndpoint.html"
    says  = "An endpoint is created with a network interface."
  }
  evidence {
    types = [
      aws_fsx_lustre_file_system, aws_fsx_ontap_file_system, aws_fsx_openzfs_file_system,
      aws_fsx_windows_file_system,
    ]
    docs = "https://docs.aws.amazon.com/fsx/latest/APIReference/API_CreateFileSystem.html"
    says = "A file system of any of the four kinds is reached through network interfaces with its groups."
  }
  evidence {
    types = [aws_elasticsearch_domain, aws_opensearch_domain]
    docs  = "https://github.com/awsdocs/amazon-opensearch-service-developer-guide/blob/66871726cc/doc_source/vpc.md"
    says  = "A domain in a VPC has a network interface in its subnets for each data node."
  }
  evidence {
    types = [aws_apigatewayv2_vpc_link]
    docs  = "https://github.com/awsdocs/amazon-api-gateway-developer-guide/blob/6060e21e42/doc_source/http-api-vpc-links.md"
    says  = "A VPC link has network interfaces in the account."
  }
}

link "subnet_lists" {
  formerly = ["subnet_users"]
  reason   = "A subnet cannot be deleted while it has a network interface."
  from = [
    aws_elb.subnets,
    aws_vpc_endpoint.subnet_ids,
    aws_lambda_function.vpc_config[*].subnet_ids,
    aws_synthetics_canary.vpc_config[*].subnet_ids,
  ]
  to     = aws_subnet.id
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
  evidence {
    types = [aws_subnet]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/subnet-deleting.md"
    says  = "A subnet with a network interface in it, such as an instance's, cannot be deleted."
  }
  evidence {
    types = [aws_elb, aws_vpc_endpoint]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/delete-vpc.md"
    says  = "Load balancers, NAT and transit gateways and interface endpoints keep network interfaces in a VPC."
  }
  evidence {
    types = [aws_lambda_function]
    docs  = "https://github.com/awsdocs/aws-lambda-developer-guide/blob/c5f6ee44c8/doc_source/configuration-vpc.md"
    says  = "A function has a network interface for each of its subnets and its set of groups."
  }
}

link "subnet_load_balancers" {
  formerly = ["subnet_users"]
  reason   = "A subnet cannot be deleted while a load balancer is in it, and a load balancer needs two zones."
  from     = [aws_alb.subnets, aws_lb.subnets, aws_alb.subnet_mapping[*].subnet_id, aws_lb.subnet_mapping[*].subnet_id]
  to       = aws_subnet.id
  where    = from.load_balancer_type != "gateway"
  global   = true
  holds {
    release = ["update", "detach"]
    keep    = 2
  }
  evidence {
    types = [aws_subnet]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/subnet-deleting.md"
    says  = "A subnet with a network interface in it, such as an instance's, cannot be deleted."
  }
  evidence {
    types = [aws_alb, aws_lb]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/delete-vpc.md"
    says  = "Load balancers, NAT and transit gateways and interface endpoints keep network interfaces in a VPC."
  }
  evidence {
    types = [aws_alb, aws_lb]
    docs  = "https://docs.aws.amazon.com/elasticloadbalancing/latest/APIReference/API_SetSubnets.html"
    says  = "An application load balancer needs subnets in two zones."
  }
}

link "subnet_gateway_load_balancers" {
  formerly = ["subnet_users"]
  reason   = "A subnet cannot be deleted while a load balancer is in it, and a gateway load balancer never leaves one."
  from     = [aws_alb.subnets, aws_lb.subnets, aws_alb.subnet_mapping[*].subnet_id, aws_lb.subnet_mapping[*].subnet_id]
  to       = aws_subnet.id
  where    = from.load_balancer_type == "gateway"
  global   = true
  holds { release = ["update"] }
  evidence {
    types = [aws_subnet]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/subnet-deleting.md"
    says  = "A subnet with a network interface in it, such as an instance's, cannot be deleted."
  }
  evidence {
    types = [aws_alb, aws_lb]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/delete-vpc.md"
    says  = "Load balancers, NAT and transit gateways and interface endpoints keep network interfaces in a VPC."
  }
  evidence {
    types = [aws_alb, aws_lb]
    docs  = "https://docs.aws.amazon.com/elasticloadbalancing/latest/APIReference/API_SetSubnets.html"
    says  = "A gateway load balancer must keep every subnet that it has."
  }
}

# Never detached: a group would terminate its instances there, and a cluster must stay in the zones that it began with.
link "subnet_spanners" {
  reason = "A subnet cannot be deleted while a group or a cluster has a network interface in it."
  from   = [aws_autoscaling_group.vpc_zone_identifier, aws_eks_cluster.vpc_config[*].subnet_ids]
  to     = aws_subnet.id
  where  = try(from.desired_capacity, 1) != 0
  global = true
  holds { release = ["update"] }
  evidence {
    types = [aws_subnet]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/subnet-deleting.md"
    says  = "A subnet with a network interface in it, such as an instance's, cannot be deleted."
  }
  evidence {
    types = [aws_eks_cluster]
    docs  = "https://docs.aws.amazon.com/eks/latest/APIReference/API_VpcConfigRequest.html"
    says  = "A cluster keeps network interfaces in its subnets, with its groups."
  }
  evidence {
    types = [aws_autoscaling_group]
    docs  = "https://docs.aws.amazon.com/autoscaling/ec2/APIReference/API_CreateAutoScalingGroup.html"
    says  = "VPCZoneIdentifier lists the subnets that the group's instances are in."
  }
}

link "subnet_services" {
  formerly = ["subnet_spanners"]
  reason   = "A subnet cannot be deleted while a service has tasks in it."
  from     = aws_ecs_service.network_configuration[*].subnets
  to       = aws_subnet.id
  where    = try(from.desired_count, 1) != 0
  global   = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
  evidence {
    types = [aws_subnet]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/subnet-deleting.md"
    says  = "A subnet with a network interface in it, such as an instance's, cannot be deleted."
  }
  evidence {
    types = [aws_ecs_service]
    docs  = "https://github.com/awsdocs/amazon-ecs-developer-guide/blob/49232cf2ab/doc_source/task-networking-awsvpc.md"
    says  = "Each task gets a network interface of its own, with the given groups."
  }
}

claim "subnet_range" {
  reason = "The subnets of a VPC cannot overlap."
  type   = aws_subnet
  key    = [self.vpc_id]
  range  = self.cidr_block
  evidence {
    types = [aws_subnet]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_CreateSubnet.html"
    says  = "A subnet's block must not overlap that of another subnet of the VPC."
  }
}

claim "subnet_ipv6_range" {
  reason = "The subnets of a VPC cannot overlap."
  type   = aws_subnet
  key    = [self.vpc_id]
  range  = self.ipv6_cidr_block
  evidence {
    types = [aws_subnet]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_CreateSubnet.html"
    says  = "A subnet's block must not overlap that of another subnet of the VPC."
  }
}

claim "route_destination" {
  reason = "A route table has one route for a destination."
  type   = aws_route
  keys   = [for to in [self.destination_cidr_block, self.destination_ipv6_cidr_block, self.destination_prefix_list_id] : [self.route_table_id, to]]
  evidence {
    types = [aws_route]
    code  = "https://github.com/hashicorp/terraform-provider-aws/blob/0128541e07/internal/service/ec2/vpc_route.go"
    says  = "A route is found, changed and deleted by its table and destination alone."
  }
}

claim "subnet_route_table" {
  reason = "A subnet is associated with one route table."
  type   = aws_route_table_association
  key    = [self.subnet_id]
  evidence {
    types = [aws_route_table_association]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/WorkWithRouteTables.md"
    says  = "A subnet is associated with one table at a time."
  }
}

claim "network_acl_rule_number" {
  reason = "Rule numbers are unique in each direction of a network ACL."
  type   = aws_network_acl_rule
  key    = [self.network_acl_id, self.egress == true, self.rule_number]
  evidence {
    types = [aws_network_acl_rule]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/vpc-network-acls.md"
    says  = "A new rule's number must not be in use."
  }
  evidence {
    types = [aws_network_acl_rule]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_CreateNetworkAclEntry.html"
    says  = "Ingress and egress rules are numbered apart."
  }
}

claim "vpc_internet_gateway" {
  reason = "A VPC has one internet gateway."
  type   = aws_internet_gateway
  key    = [self.vpc_id]
  evidence {
    types = [aws_internet_gateway]
    docs  = "https://github.com/awsdocs/amazon-vpc-user-guide/blob/a16ab76ed2/doc_source/amazon-vpc-limits.md"
    says  = "Only one internet gateway can be attached to a VPC."
  }
}

claim "dns_record" {
  reason = "A hosted zone has one record set of a name and type."
  type   = aws_route53_record
  key    = [self.zone_id, self.type, coalesce(self.set_identifier, "-"), lower(trimsuffix(self.name, "."))]
  refuse = false
  evidence {
    types = [aws_route53_record]
    code  = "https://github.com/hashicorp/terraform-provider-aws/blob/00655c1681/internal/service/route53/record.go"
    says  = "A delete removes whichever record set has the zone, name, type and set identifier."
  }
}

locals {
  record_types = ["A", "AAAA", "CAA", "CNAME", "DS", "HTTPS", "MX", "NAPTR", "NS", "PTR", "SPF", "SRV", "SSHFP", "SVCB", "TLSA", "TXT"]
}

# A CNAME shares its name with no other record, so it claims the name for every type. And "www" may be the same name as
# "www.example.com", but a record does not know its zone's name, so only the first label is compared. That also matches
# "api.eu" with "api.us". So this claim must have no evidence: all that it may do is put a delete before a create.
claim "dns_name" {
  formerly = ["dns_record"]
  reason   = "A name has one record set of a type, and none beside a CNAME."
  type     = aws_route53_record
  keys = [
    for type in self.type == "CNAME" ? local.record_types : [self.type] :
    [self.zone_id, type, coalesce(self.set_identifier, "-"), lower(split(".", self.name)[0])]
  ]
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
  evidence {
    types = [
      aws_alb_listener, aws_lb_listener, aws_alb_listener_rule, aws_lb_listener_rule, aws_alb_target_group,
      aws_lb_target_group,
    ]
    docs = "https://docs.aws.amazon.com/elasticloadbalancing/latest/APIReference/API_DeleteTargetGroup.html"
    says = "A group can be deleted only if no action, of a listener or of a rule, refers to it."
  }
}

claim "target_group_name" {
  reason = "Target group names are unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/636"
  type   = [aws_alb_target_group, aws_lb_target_group]
  key    = [self.name]
  evidence {
    types = [aws_alb_target_group, aws_lb_target_group]
    docs  = "https://docs.aws.amazon.com/elasticloadbalancing/latest/APIReference/API_CreateTargetGroup.html"
    says  = "The name must be unique in the account and region."
  }
}

claim "listener_port" {
  reason = "A load balancer has one listener on a port."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/12198"
  type   = [aws_alb_listener, aws_lb_listener]
  key    = [self.load_balancer_arn, self.port]
  evidence {
    types = [aws_alb_listener, aws_lb_listener]
    docs  = "https://docs.aws.amazon.com/elasticloadbalancing/latest/APIReference/API_CreateListener.html"
    says  = "A port that has a listener gives DuplicateListener."
  }
}

claim "listener_rule_priority" {
  reason = "A listener has one rule with a priority."
  source = "https://github.com/wellcomecollection/wellcomecollection.org/pull/6519"
  type   = [aws_alb_listener_rule, aws_lb_listener_rule]
  key    = [self.listener_arn, self.priority]
  spare { priority = range(max(1, self.priority - 500), min(50001, self.priority + 500)) }
  evidence {
    types = [aws_alb_listener_rule, aws_lb_listener_rule]
    docs  = "https://docs.aws.amazon.com/elasticloadbalancing/latest/APIReference/API_CreateRule.html"
    says  = "Two rules of a listener cannot have the same priority."
  }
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
  evidence {
    types = [aws_acm_certificate]
    docs  = "https://docs.aws.amazon.com/acm/latest/APIReference/API_DeleteCertificate.html"
    says  = "A certificate that another service uses cannot be deleted."
  }
  evidence {
    types = [aws_iam_server_certificate]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DeleteServerCertificate.html"
    says  = "The delete can fail with DeleteConflict, or stop a load balancer that still uses the certificate."
  }
  evidence {
    types = [
      aws_alb_listener, aws_lb_listener, aws_alb_listener_certificate, aws_lb_listener_certificate, aws_elb,
      aws_cloudfront_distribution, aws_api_gateway_domain_name, aws_apigatewayv2_domain_name,
    ]
    docs = "https://github.com/awsdocs/aws-certificate-user-guide/blob/36ba373432/doc_source/acm-services.md"
    says = "Load balancers, CloudFront and API Gateway's domains are services that use certificates."
  }
  evidence {
    types = [aws_appsync_domain_name]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/appsync-2017-07-25/CreateDomainName"
    says  = "A domain name uses a certificate from ACM or IAM."
  }
  evidence {
    types = [aws_cognito_user_pool_domain]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/cognito-idp-2016-04-18/CreateUserPoolDomain"
    says  = "A custom domain uses a certificate from ACM."
  }
  evidence {
    types = [aws_ec2_client_vpn_endpoint]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_CreateClientVpnEndpoint.html"
    says  = "An endpoint uses a server certificate from ACM."
  }
  evidence {
    types = [aws_elasticsearch_domain]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/es-2015-01-01/DomainEndpointOptions"
    says  = "A custom endpoint uses a certificate from ACM."
  }
  evidence {
    types = [aws_opensearch_domain]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/opensearch-2021-01-01/DomainEndpointOptions"
    says  = "A custom endpoint uses a certificate from ACM."
  }
}

claim "certificate_arn" {
  reason = "Any number of certificates can cover a domain."
  type   = aws_acm_certificate
  key    = [self.arn]
  evidence {
    types = [aws_acm_certificate]
    docs  = "https://docs.aws.amazon.com/acm/latest/APIReference/API_RequestCertificate.html"
    says  = "Requests that differ only in their idempotency token give separate certificates."
  }
}

claim "server_certificate_name" {
  reason = "Server certificate names are unique in an account."
  type   = aws_iam_server_certificate
  key    = [lower(self.name)]
  evidence {
    types = [aws_iam_server_certificate]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_UploadServerCertificate.html"
    says  = "Uploading a certificate that exists gives EntityAlreadyExists."
  }
}

# ---- Compute and containers ----

link "launch_configuration_users" {
  reason = "A launch configuration cannot be deleted while an Auto Scaling group has it."
  from   = aws_autoscaling_group.launch_configuration
  to     = [aws_launch_configuration.name, aws_launch_configuration.id]
  holds { release = ["update"] }
  evidence {
    types = [aws_autoscaling_group, aws_launch_configuration]
    docs  = "https://docs.aws.amazon.com/autoscaling/ec2/APIReference/API_DeleteLaunchConfiguration.html"
    says  = "It must not be attached to a group."
  }
}

claim "launch_configuration_name" {
  reason = "Launch configuration names are unique in a region."
  type   = aws_launch_configuration
  key    = [self.name]
  evidence {
    types = [aws_launch_configuration]
    docs  = "https://docs.aws.amazon.com/autoscaling/ec2/APIReference/API_CreateLaunchConfiguration.html"
    says  = "The name must be unique in the account and region."
  }
}

link "in_autoscaling_group" {
  reason = "Deleting an Auto Scaling group deletes its policies, schedules and attachments."
  from = [
    aws_autoscaling_attachment.autoscaling_group_name,
    aws_autoscaling_group_tag.autoscaling_group_name,
    aws_autoscaling_policy.autoscaling_group_name,
    aws_autoscaling_schedule.autoscaling_group_name,
    aws_autoscaling_traffic_source_attachment.autoscaling_group_name,
  ]
  to        = [aws_autoscaling_group.name, aws_autoscaling_group.id]
  contained = true
  evidence {
    types = [aws_autoscaling_group, aws_autoscaling_policy]
    docs  = "https://docs.aws.amazon.com/autoscaling/ec2/APIReference/API_DeleteAutoScalingGroup.html"
    says  = "Deleting a group deletes its policies."
  }
  evidence {
    types = [aws_autoscaling_attachment, aws_autoscaling_group_tag, aws_autoscaling_traffic_source_attachment]
    docs  = "https://docs.aws.amazon.com/autoscaling/ec2/APIReference/API_AutoScalingGroup.html"
    says  = "Load balancers, target groups, traffic sources and tags are fields of the group."
  }
  evidence {
    types = [aws_autoscaling_schedule]
    docs  = "https://docs.aws.amazon.com/autoscaling/ec2/APIReference/API_PutScheduledUpdateGroupAction.html"
    says  = "A scheduled action is set on one group, and is named within it."
  }
}

link "launch_hooks" {
  formerly  = ["in_autoscaling_group"]
  reason    = "Deleting an Auto Scaling group deletes its hooks."
  from      = aws_autoscaling_lifecycle_hook.autoscaling_group_name
  to        = [aws_autoscaling_group.name, aws_autoscaling_group.id]
  where     = from.lifecycle_transition == "autoscaling:EC2_INSTANCE_LAUNCHING"
  contained = true
  evidence {
    types = [aws_autoscaling_lifecycle_hook, aws_autoscaling_group]
    docs  = "https://docs.aws.amazon.com/autoscaling/ec2/APIReference/API_PutLifecycleHook.html"
    says  = "A hook is set on one group, and is named within it."
  }
}

# Not disposable: the hook may be what saves an instance's data before it goes.
link "termination_hooks" {
  formerly = ["in_autoscaling_group"]
  reason   = "A termination hook keeps instances waiting, and a group with instances cannot be deleted."
  from     = aws_autoscaling_lifecycle_hook.autoscaling_group_name
  to       = [aws_autoscaling_group.name, aws_autoscaling_group.id]
  where    = from.lifecycle_transition == "autoscaling:EC2_INSTANCE_TERMINATING"
  holds { release = ["replace"] }
  evidence {
    types = [aws_autoscaling_lifecycle_hook]
    docs  = "https://github.com/awsdocs/amazon-ec2-auto-scaling-user-guide/blob/6c46a785bc/doc_source/lifecycle-hooks.md"
    says  = "A hook keeps a terminating instance waiting, by default for an hour."
  }
  evidence {
    types = [aws_autoscaling_group]
    docs  = "https://docs.aws.amazon.com/autoscaling/ec2/APIReference/API_DeleteAutoScalingGroup.html"
    says  = "A group with instances or activities in progress can be deleted only by force."
  }
}

# Only for a volume that the instance is known to leave behind: with delete_on_termination, the detach is what saves it.
link "attached_volumes" {
  reason = "A mounted volume does not detach while its instance runs, but terminating the instance detaches it."
  source = "https://github.com/hashicorp/terraform/issues/2957"
  from   = aws_volume_attachment.instance_id
  to     = aws_instance.id
  where = (
    from.force_detach != true && from.skip_destroy != true && from.stop_instance_before_detaching != true
    && anytrue([for disk in to.ebs_block_device : disk.volume_id == from.volume_id && disk.delete_on_termination == false])
  )
  contained    = true
  deletes_last = true
  evidence {
    types = [aws_instance, aws_volume_attachment]
    docs  = "https://docs.aws.amazon.com/ebs/latest/userguide/ebs-detaching-volume.html"
    says  = "Terminating an instance detaches its volumes. While it runs, a volume must be unmounted first."
  }
}

claim "volume_device" {
  reason = "An instance has one volume at a device name."
  type   = aws_volume_attachment
  key    = [self.instance_id, self.device_name]
}

change "volumes_only_grow" {
  reason        = "An EBS volume cannot shrink."
  type          = aws_ebs_volume
  condition     = after.size >= before.size
  error_message = "The volume has ${before.size} GiB and cannot shrink to ${after.size}."
  evidence {
    types = [aws_ebs_volume]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_ModifyVolume.html"
    says  = "The new size of an EBS volume must be at least its present size."
  }
}

change "root_volumes_only_grow" {
  reason        = "An EBS volume cannot shrink."
  type          = aws_instance
  condition     = try(after.root_block_device[0].volume_size >= before.root_block_device[0].volume_size, true)
  error_message = "The root volume has ${before.root_block_device[0].volume_size} GiB and cannot shrink."
  evidence {
    types = [aws_instance]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_ModifyVolume.html"
    says  = "The new size of an EBS volume must be at least its present size."
  }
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
  evidence {
    types = [aws_batch_job_queue, aws_batch_compute_environment]
    docs  = "https://docs.aws.amazon.com/batch/latest/APIReference/API_DeleteComputeEnvironment.html"
    says  = "It must first be taken out of every job queue."
  }
}

# Version 6 of the provider renamed the attribute.
claim "compute_environment_name" {
  reason = "Compute environment names are unique in a region."
  type   = aws_batch_compute_environment
  key    = [try(self.name, self.compute_environment_name)]
  evidence {
    types = [aws_batch_compute_environment]
    docs  = "https://github.com/awsdocs/aws-batch-user-guide/blob/39859a873a/doc_source/create-compute-environment.md"
    says  = "A compute environment needs a unique name."
  }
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
  evidence {
    types = [aws_ecs_cluster_capacity_providers, aws_ecs_capacity_provider]
    docs  = "https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_DeleteCapacityProvider.html"
    says  = "Only a capacity provider that no cluster has can be deleted."
  }
}

link "service_capacity_providers" {
  reason = "A capacity provider cannot be deleted while it is in a service's strategy."
  from   = aws_ecs_service.capacity_provider_strategy[*].capacity_provider
  to     = aws_ecs_capacity_provider.name
  holds { release = ["update"] }
  evidence {
    types = [aws_ecs_service, aws_ecs_capacity_provider]
    docs  = "https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_DeleteCapacityProvider.html"
    says  = "It must first be taken out of every service's strategy."
  }
}

claim "capacity_provider_name" {
  reason = "Capacity provider names are unique in a region."
  type   = aws_ecs_capacity_provider
  key    = [self.name]
  evidence {
    types = [aws_ecs_capacity_provider]
    docs  = "https://github.com/awsdocs/amazon-ecs-developer-guide/blob/49232cf2ab/doc_source/create-capacity-provider-console-v2.md"
    says  = "A capacity provider needs a unique name."
  }
}

claim "capacity_provider_group" {
  reason = "An Auto Scaling group serves one capacity provider."
  type   = aws_ecs_capacity_provider
  keys   = [for group in self.auto_scaling_group_provider : [group.auto_scaling_group_arn]]
}

claim "ecs_service_name" {
  reason = "Service names are unique in a cluster."
  type   = aws_ecs_service
  key    = [self.cluster, self.name]
  evidence {
    types = [aws_ecs_service]
    docs  = "https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateService.html"
    says  = "A service's name must be unique in its cluster."
  }
}

link "scaling_target" {
  reason    = "Deleting a service ends its scaling."
  source    = "https://github.com/hashicorp/terraform-provider-aws/issues/9473"
  from      = aws_appautoscaling_target.resource_id
  to        = "service/${basename(aws_ecs_service.cluster)}/${aws_ecs_service.name}"
  contained = true
}

# Not contained: a table's targets, policies and alarms outlive it.
link "table_scaling_target" {
  formerly = ["scaling_target"]
  reason   = "A table must exist before it can be scaled."
  from     = aws_appautoscaling_target.resource_id
  to       = "table/${aws_dynamodb_table.name}"
}

link "in_scaling_target" {
  reason    = "Scaling policies and schedules go with their target."
  source    = "https://github.com/hashicorp/terraform-provider-aws/issues/9473"
  from      = [aws_appautoscaling_policy.resource_id, aws_appautoscaling_scheduled_action.resource_id]
  to        = aws_appautoscaling_target.resource_id
  where     = from.scalable_dimension == to.scalable_dimension
  contained = true
  evidence {
    types = [aws_appautoscaling_policy, aws_appautoscaling_scheduled_action, aws_appautoscaling_target]
    docs  = "https://docs.aws.amazon.com/autoscaling/application/APIReference/API_DeregisterScalableTarget.html"
    says  = "Deregistering a target deletes its policies and scheduled actions."
  }
}

link "eks_cluster_nodes" {
  reason = "A cluster cannot be deleted while it has node groups or Fargate profiles."
  from   = [aws_eks_node_group.cluster_name, aws_eks_fargate_profile.cluster_name]
  to     = [aws_eks_cluster.name, aws_eks_cluster.id]
  holds { release = ["replace"] }
  evidence {
    types = [aws_eks_node_group, aws_eks_fargate_profile, aws_eks_cluster]
    docs  = "https://docs.aws.amazon.com/eks/latest/APIReference/API_DeleteCluster.html"
    says  = "Managed node groups and Fargate profiles must be deleted first."
  }
}

link "in_eks_cluster" {
  reason = "Deleting a cluster deletes its add-ons and access settings."
  from = [
    aws_eks_access_entry.cluster_name,
    aws_eks_access_policy_association.cluster_name,
    aws_eks_addon.cluster_name,
    aws_eks_identity_provider_config.cluster_name,
    aws_eks_pod_identity_association.cluster_name,
  ]
  to        = [aws_eks_cluster.name, aws_eks_cluster.id]
  contained = true
  evidence {
    types = [aws_eks_cluster, aws_eks_addon]
    docs  = "https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateAddon.html"
    says  = "An add-on is a subresource of its cluster."
  }
  evidence {
    types = [aws_eks_access_entry]
    docs  = "https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateAccessEntry.html"
    says  = "An access entry is a subresource of its cluster."
  }
  evidence {
    types = [aws_eks_access_entry, aws_eks_access_policy_association]
    docs  = "https://docs.aws.amazon.com/eks/latest/APIReference/API_AssociateAccessPolicy.html"
    says  = "An association is a subresource of a cluster's access entry."
  }
  evidence {
    types = [aws_eks_identity_provider_config]
    docs  = "https://docs.aws.amazon.com/eks/latest/APIReference/API_AssociateIdentityProviderConfig.html"
    says  = "The configuration is a subresource of its cluster."
  }
  evidence {
    types = [aws_eks_pod_identity_association]
    docs  = "https://docs.aws.amazon.com/eks/latest/APIReference/API_CreatePodIdentityAssociation.html"
    says  = "The association is a subresource of its cluster."
  }
}

link "in_eks_access_entry" {
  reason    = "Deleting an access entry takes its policies with it."
  from      = aws_eks_access_policy_association.principal_arn
  to        = aws_eks_access_entry.principal_arn
  where     = from.cluster_name == to.cluster_name
  contained = true
  evidence {
    types = [aws_eks_access_entry, aws_eks_access_policy_association]
    docs  = "https://docs.aws.amazon.com/eks/latest/APIReference/API_AssociateAccessPolicy.html"
    says  = "An association is a subresource of a cluster's access entry."
  }
}

claim "eks_node_group_name" {
  reason = "Node group names are unique in a cluster."
  type   = aws_eks_node_group
  key    = [self.cluster_name, self.node_group_name]
  evidence {
    types = [aws_eks_node_group]
    docs  = "https://docs.aws.amazon.com/eks/latest/APIReference/API_CreateNodegroup.html"
    says  = "A cluster's node group needs a unique name."
  }
}

# A policy that denies anything may deny its parent's delete, so its own delete must not be skipped.
locals {
  denial = "\"Deny\""
}

link "in_ecr_repository" {
  reason    = "Deleting a repository deletes its policies."
  from      = [aws_ecr_lifecycle_policy.repository, aws_ecr_repository_policy.repository]
  to        = [aws_ecr_repository.name, aws_ecr_repository.id]
  where     = length(regexall(local.denial, from.policy)) == 0
  contained = true
  evidence {
    types = [aws_ecr_repository, aws_ecr_lifecycle_policy]
    docs  = "https://docs.aws.amazon.com/AmazonECR/latest/APIReference/API_PutLifecyclePolicy.html"
    says  = "The policy is a setting of one repository, with no name of its own."
  }
  evidence {
    types = [aws_ecr_repository_policy]
    docs  = "https://docs.aws.amazon.com/AmazonECR/latest/APIReference/API_SetRepositoryPolicy.html"
    says  = "The policy is a setting of one repository, with no name of its own."
  }
}

link "repository_denials" {
  formerly = ["in_ecr_repository"]
  reason   = "A repository's policy can deny its delete."
  from     = aws_ecr_repository_policy.repository
  to       = [aws_ecr_repository.name, aws_ecr_repository.id]
  where    = length(regexall(local.denial, from.policy)) > 0
  holds { release = ["replace"] }
  evidence {
    types = [aws_ecr_repository_policy, aws_ecr_repository]
    docs  = "https://docs.aws.amazon.com/AmazonECR/latest/APIReference/API_SetRepositoryPolicy.html"
    says  = "The policy is a setting of one repository, and decides what may be done to it."
  }
}

# ---- Functions, events and APIs ----

link "in_lambda_function" {
  reason = "Deleting a function deletes its permissions, aliases and settings."
  from = [
    aws_lambda_alias.function_name,
    aws_lambda_function_event_invoke_config.function_name,
    aws_lambda_function_recursion_config.function_name,
    aws_lambda_permission.function_name,
    aws_lambda_provisioned_concurrency_config.function_name,
    aws_lambda_runtime_management_config.function_name,
  ]
  to        = [aws_lambda_function.function_name, aws_lambda_function.arn, aws_lambda_function.id]
  where     = try(to.skip_destroy, false) != true
  contained = true
  evidence {
    types = [aws_lambda_function, aws_lambda_alias]
    docs  = "https://docs.aws.amazon.com/lambda/latest/api/API_DeleteFunction.html"
    says  = "Deleting a function deletes its versions and aliases."
  }
  evidence {
    types = [aws_lambda_alias, aws_lambda_permission]
    docs  = "https://docs.aws.amazon.com/lambda/latest/api/API_AddPermission.html"
    says  = "A permission is a statement in the policy of a function, a version or an alias."
  }
  evidence {
    types = [aws_lambda_function_event_invoke_config]
    docs  = "https://docs.aws.amazon.com/lambda/latest/api/API_PutFunctionEventInvokeConfig.html"
    says  = "It is a setting of a function, a version or an alias."
  }
  evidence {
    types = [aws_lambda_provisioned_concurrency_config]
    docs  = "https://docs.aws.amazon.com/lambda/latest/api/API_PutProvisionedConcurrencyConfig.html"
    says  = "It is a setting of a function's version or alias."
  }
  evidence {
    types = [aws_lambda_function_recursion_config]
    docs  = "https://docs.aws.amazon.com/lambda/latest/api/API_PutFunctionRecursionConfig.html"
    says  = "It is a setting of a function."
  }
  evidence {
    types = [aws_lambda_runtime_management_config]
    docs  = "https://docs.aws.amazon.com/lambda/latest/api/API_PutRuntimeManagementConfig.html"
    says  = "It is a setting of a function's version."
  }
}

# Not disposable: a new URL has another address.
link "function_urls" {
  formerly = ["in_lambda_function"]
  reason   = "A function's URL must go first, or it is deleted late and may attach to a new function of the same name."
  from     = aws_lambda_function_url.function_name
  to       = [aws_lambda_function.function_name, aws_lambda_function.arn, aws_lambda_function.id]
  where    = try(to.skip_destroy, false) != true
  holds { release = ["replace"] }
  evidence {
    types = [aws_lambda_function_url, aws_lambda_function]
    docs  = "https://docs.aws.amazon.com/lambda/latest/dg/urls-configuration.html"
    says  = "A deleted function's URL goes in the background, and may be mapped to a new function of that name."
  }
}

link "in_lambda_alias" {
  reason = "Deleting an alias deletes its permissions and settings."
  from = [
    aws_lambda_function_event_invoke_config.qualifier,
    aws_lambda_permission.qualifier,
    aws_lambda_provisioned_concurrency_config.qualifier,
  ]
  to        = aws_lambda_alias.name
  where     = from.function_name == to.function_name
  contained = true
  evidence {
    types = [aws_lambda_alias, aws_lambda_permission]
    docs  = "https://docs.aws.amazon.com/lambda/latest/api/API_AddPermission.html"
    says  = "A permission is a statement in the policy of a function, a version or an alias."
  }
  evidence {
    types = [aws_lambda_function_event_invoke_config]
    docs  = "https://docs.aws.amazon.com/lambda/latest/api/API_PutFunctionEventInvokeConfig.html"
    says  = "It is a setting of a function, a version or an alias."
  }
  evidence {
    types = [aws_lambda_provisioned_concurrency_config]
    docs  = "https://docs.aws.amazon.com/lambda/latest/api/API_PutProvisionedConcurrencyConfig.html"
    says  = "It is a setting of a function's version or alias."
  }
}

claim "lambda_statement_id" {
  reason = "Statement ids are unique in a function's policy."
  type   = aws_lambda_permission
  key    = [self.function_name, coalesce(self.qualifier, "-"), self.statement_id]
  evidence {
    types = [aws_lambda_permission]
    docs  = "https://docs.aws.amazon.com/lambda/latest/api/API_AddPermission.html"
    says  = "The id tells a statement from the others in its policy."
  }
}

link "event_rule_targets" {
  reason = "An event rule cannot be deleted while it has targets."
  from   = aws_cloudwatch_event_target.rule
  to     = aws_cloudwatch_event_rule.name
  where  = from.event_bus_name == to.event_bus_name
  holds { release = ["replace"] }
  evidence {
    types = [aws_cloudwatch_event_target, aws_cloudwatch_event_rule]
    docs  = "https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_DeleteRule.html"
    says  = "Every target must be removed first."
  }
}

link "in_topic" {
  reason    = "Deleting a topic deletes its subscriptions."
  from      = aws_sns_topic_subscription.topic_arn
  to        = [aws_sns_topic.arn, aws_sns_topic.id]
  global    = true
  contained = true
  evidence {
    types = [aws_sns_topic, aws_sns_topic_subscription]
    docs  = "https://docs.aws.amazon.com/sns/latest/api/API_DeleteTopic.html"
    says  = "The topic's subscriptions are deleted with it."
  }
}

link "policy_in_queue_or_topic" {
  reason    = "Deleting a queue or a topic deletes its policy."
  from      = [aws_sqs_queue_policy.queue_url, aws_sns_topic_policy.arn]
  to        = [aws_sqs_queue.url, aws_sqs_queue.id, aws_sns_topic.arn, aws_sns_topic.id]
  where     = length(regexall(local.denial, from.policy)) == 0
  global    = true
  contained = true
  evidence {
    types = [aws_sqs_queue, aws_sqs_queue_policy]
    docs  = "https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_SetQueueAttributes.html"
    says  = "The policy is an attribute of the queue."
  }
  evidence {
    types = [aws_sns_topic, aws_sns_topic_policy]
    docs  = "https://docs.aws.amazon.com/sns/latest/api/API_SetTopicAttributes.html"
    says  = "The policy is an attribute of the topic, and decides who has access to it."
  }
}

link "queue_or_topic_denials" {
  reason = "The policy of a queue or a topic can deny its delete."
  from   = [aws_sqs_queue_policy.queue_url, aws_sns_topic_policy.arn]
  to     = [aws_sqs_queue.url, aws_sqs_queue.id, aws_sns_topic.arn, aws_sns_topic.id]
  where  = length(regexall(local.denial, from.policy)) > 0
  global = true
  holds { release = ["replace"] }
  evidence {
    types = [aws_sqs_queue, aws_sqs_queue_policy]
    docs  = "https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_SetQueueAttributes.html"
    says  = "The policy is an attribute of the queue."
  }
  evidence {
    types = [aws_sns_topic, aws_sns_topic_policy]
    docs  = "https://docs.aws.amazon.com/sns/latest/api/API_SetTopicAttributes.html"
    says  = "The policy is an attribute of the topic, and decides who has access to it."
  }
}

link "in_log_group" {
  reason = "Deleting a log group deletes its streams, filters and policies."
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
  evidence {
    types = [aws_cloudwatch_log_group, aws_cloudwatch_log_stream]
    docs  = "https://docs.aws.amazon.com/AmazonCloudWatchLogs/latest/APIReference/API_DeleteLogGroup.html"
    says  = "Deleting a group deletes all its log events, which are what its streams consist of."
  }
  evidence {
    types = [aws_cloudwatch_log_metric_filter]
    docs  = "https://docs.aws.amazon.com/AmazonCloudWatchLogs/latest/APIReference/API_PutMetricFilter.html"
    says  = "A filter is set on one group, and is named within it."
  }
  evidence {
    types = [aws_cloudwatch_log_subscription_filter]
    docs  = "https://docs.aws.amazon.com/AmazonCloudWatchLogs/latest/APIReference/API_PutSubscriptionFilter.html"
    says  = "A filter is set on one group, and is named within it."
  }
  evidence {
    types = [aws_cloudwatch_log_data_protection_policy]
    docs  = "https://docs.aws.amazon.com/AmazonCloudWatchLogs/latest/APIReference/API_PutDataProtectionPolicy.html"
    says  = "The policy is a setting of one group, with no name of its own."
  }
  evidence {
    types = [aws_cloudwatch_log_index_policy]
    docs  = "https://docs.aws.amazon.com/AmazonCloudWatchLogs/latest/APIReference/API_PutIndexPolicy.html"
    says  = "The policy is a setting of one group, with no name of its own."
  }
}

link "api_deployment_users" {
  reason = "A deployment cannot be deleted while a stage points to it."
  from   = [aws_api_gateway_stage.deployment_id, aws_apigatewayv2_stage.deployment_id]
  to     = [aws_api_gateway_deployment.id, aws_apigatewayv2_deployment.id]
  holds { release = ["update"] }
  evidence {
    types = [aws_api_gateway_stage, aws_api_gateway_deployment]
    docs  = "https://docs.aws.amazon.com/apigateway/latest/api/API_DeleteDeployment.html"
    says  = "The delete succeeds only if no stage has the deployment."
  }
}

claim "api_deployment_id" {
  reason = "An API can have any number of deployments."
  type   = [aws_api_gateway_deployment, aws_apigatewayv2_deployment]
  key    = [self.id]
  evidence {
    types = [aws_api_gateway_deployment]
    docs  = "https://docs.aws.amazon.com/apigateway/latest/api/API_CreateDeployment.html"
    says  = "A deployment needs only its API, and has no name."
  }
}

# This must have no evidence, so that it only orders: the provider takes a REST authorizer that is in use for deleted,
# and goes on. Never detached: the API would be open meanwhile.
link "api_authorizer_users" {
  reason = "An authorizer cannot be deleted while a method or a route has it."
  from   = [aws_api_gateway_method.authorizer_id, aws_apigatewayv2_route.authorizer_id]
  to     = [aws_api_gateway_authorizer.id, aws_apigatewayv2_authorizer.id]
  holds { release = ["update"] }
}

link "api_stage_mappings" {
  reason = "A stage cannot be deleted while a domain is mapped to it."
  from   = aws_api_gateway_base_path_mapping.stage_name
  to     = aws_api_gateway_stage.stage_name
  where  = from.api_id == to.rest_api_id
  holds { release = ["replace"] }
}

link "in_api_stage" {
  reason    = "Deleting a stage deletes its method settings."
  from      = aws_api_gateway_method_settings.stage_name
  to        = aws_api_gateway_stage.stage_name
  where     = from.rest_api_id == to.rest_api_id
  contained = true
  evidence {
    types = [aws_api_gateway_method_settings, aws_api_gateway_stage]
    docs  = "https://docs.aws.amazon.com/apigateway/latest/api/API_Stage.html"
    says  = "Method settings are a field of the stage."
  }
}

link "in_api_method" {
  reason    = "Deleting a method deletes its integration and responses."
  from      = [aws_api_gateway_integration.resource_id, aws_api_gateway_method_response.resource_id]
  to        = aws_api_gateway_method.resource_id
  where     = from.http_method == to.http_method
  contained = true
  evidence {
    types = [aws_api_gateway_integration, aws_api_gateway_method_response, aws_api_gateway_method]
    docs  = "https://docs.aws.amazon.com/apigateway/latest/api/API_Method.html"
    says  = "The integration and the responses are fields of the method."
  }
}

link "in_api_integration" {
  reason    = "Deleting an integration deletes its responses."
  from      = aws_api_gateway_integration_response.resource_id
  to        = aws_api_gateway_integration.resource_id
  where     = from.http_method == to.http_method
  contained = true
  evidence {
    types = [aws_api_gateway_integration_response, aws_api_gateway_integration]
    docs  = "https://docs.aws.amazon.com/apigateway/latest/api/API_Integration.html"
    says  = "The responses are a field of the integration."
  }
}

claim "api_route_key" {
  reason = "An API has one route with a key."
  type   = aws_apigatewayv2_route
  key    = [self.api_id, self.route_key]
}

# The error names the domain. One with no dot is a prefix, which all accounts share: waiting will not free it.
settle "cognito_domain_released" {
  reason   = "A deleted custom domain stays taken for some minutes."
  source   = "https://github.com/hashicorp/terraform-provider-aws/issues/28124"
  type     = aws_cognito_user_pool_domain
  action   = "create"
  on_error = "Domain \\([^)]+\\.[^)]+\\).*InvalidParameterException.*(already|CNAME)"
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
  evidence {
    types = [aws_cloudfront_distribution, aws_cloudfront_cache_policy]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DeleteCachePolicy.html"
    says  = "It cannot be deleted while a distribution's cache behavior has it."
  }
  evidence {
    types = [aws_cloudfront_origin_request_policy]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DeleteOriginRequestPolicy.html"
    says  = "It cannot be deleted while a cache behavior has it."
  }
  evidence {
    types = [aws_cloudfront_response_headers_policy]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DeleteResponseHeadersPolicy.html"
    says  = "It cannot be deleted while a cache behavior has it."
  }
  evidence {
    types = [aws_cloudfront_key_group]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DeleteKeyGroup.html"
    says  = "It cannot be deleted while a cache behavior has it."
  }
  evidence {
    types = [aws_cloudfront_function]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DeleteFunction.html"
    says  = "It cannot be deleted while a cache behavior has it."
  }
  evidence {
    types = [aws_cloudfront_realtime_log_config]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DeleteRealtimeLogConfig.html"
    says  = "It cannot be deleted while a cache behavior has it."
  }
  evidence {
    types = [aws_cloudfront_origin_access_control]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DeleteOriginAccessControl.html"
    says  = "It cannot be deleted while an origin has it."
  }
  evidence {
    types = [aws_cloudfront_origin_access_identity]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DeleteCloudFrontOriginAccessIdentity.html"
    says  = "Deleting one that is in use is an error."
  }
  evidence {
    types = [aws_cloudfront_vpc_origin]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DeleteVpcOrigin.html"
    says  = "Deleting one that is in use is an error."
  }
  evidence {
    types = [aws_wafv2_web_acl]
    docs  = "https://docs.aws.amazon.com/waf/latest/APIReference/API_DeleteWebACL.html"
    says  = "It must first be taken off every distribution."
  }
}

link "public_key_users" {
  reason = "A public key cannot be deleted while a key group has it."
  from   = aws_cloudfront_key_group.items
  to     = aws_cloudfront_public_key.id
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
  evidence {
    types = [aws_cloudfront_key_group, aws_cloudfront_public_key]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DeletePublicKey.html"
    says  = "Deleting a key that is in use gives PublicKeyInUse."
  }
}

claim "cloudfront_cache_policy_name" {
  reason = "The name is unique in an account."
  type   = aws_cloudfront_cache_policy
  key    = [self.name]
  evidence {
    types = [aws_cloudfront_cache_policy]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_CreateCachePolicy.html"
    says  = "A name that is taken is an error."
  }
}

claim "cloudfront_origin_request_policy_name" {
  reason = "The name is unique in an account."
  type   = aws_cloudfront_origin_request_policy
  key    = [self.name]
  evidence {
    types = [aws_cloudfront_origin_request_policy]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_CreateOriginRequestPolicy.html"
    says  = "A name that is taken is an error."
  }
}

claim "cloudfront_response_headers_policy_name" {
  reason = "The name is unique in an account."
  type   = aws_cloudfront_response_headers_policy
  key    = [self.name]
  evidence {
    types = [aws_cloudfront_response_headers_policy]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_CreateResponseHeadersPolicy.html"
    says  = "A name that is taken is an error."
  }
}

claim "cloudfront_origin_access_control_name" {
  reason = "The name is unique in an account."
  type   = aws_cloudfront_origin_access_control
  key    = [self.name]
  evidence {
    types = [aws_cloudfront_origin_access_control]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_OriginAccessControlSummary.html"
    says  = "The name is unique, and identifies it."
  }
}

claim "cloudfront_key_group_name" {
  reason = "The name is unique in an account."
  type   = aws_cloudfront_key_group
  key    = [self.name]
  evidence {
    types = [aws_cloudfront_key_group]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_CreateKeyGroup.html"
    says  = "A name that is taken is an error."
  }
}

claim "cloudfront_public_key_name" {
  reason = "The name is unique in an account."
  type   = aws_cloudfront_public_key
  key    = [self.name]
}

claim "cloudfront_function_name" {
  reason = "The name is unique in an account."
  type   = aws_cloudfront_function
  key    = [self.name]
  evidence {
    types = [aws_cloudfront_function]
    docs  = "https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_CreateFunction.html"
    says  = "A name that is taken is an error."
  }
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
  evidence {
    types = [aws_wafv2_web_acl, aws_wafv2_web_acl_rule, aws_wafv2_rule_group]
    docs  = "https://github.com/awsdocs/aws-waf-and-shield-advanced-developer-guide/blob/022a43318f/doc_source/waf-ip-set-deleting.md"
    says  = "Sets are used by the rules of web ACLs and rule groups, and rule groups by web ACLs."
  }
  evidence {
    types = [aws_wafv2_ip_set]
    docs  = "https://docs.aws.amazon.com/waf/latest/APIReference/API_DeleteIPSet.html"
    says  = "Deleting one that is in use gives WAFAssociatedItemException."
  }
  evidence {
    types = [aws_wafv2_regex_pattern_set]
    docs  = "https://docs.aws.amazon.com/waf/latest/APIReference/API_DeleteRegexPatternSet.html"
    says  = "Deleting one that is in use gives WAFAssociatedItemException."
  }
  evidence {
    types = [aws_wafv2_rule_group]
    docs  = "https://docs.aws.amazon.com/waf/latest/APIReference/API_DeleteRuleGroup.html"
    says  = "Deleting one that is in use gives WAFAssociatedItemException."
  }
}

claim "waf_ip_set_name" {
  reason = "The name is unique in a WAF scope."
  type   = aws_wafv2_ip_set
  key    = [self.scope, self.name]
  evidence {
    types = [aws_wafv2_ip_set]
    docs  = "https://docs.aws.amazon.com/waf/latest/APIReference/API_CreateIPSet.html"
    says  = "It is created under a scope and a name, and a duplicate is an error."
  }
}

claim "waf_regex_pattern_set_name" {
  reason = "The name is unique in a WAF scope."
  type   = aws_wafv2_regex_pattern_set
  key    = [self.scope, self.name]
  evidence {
    types = [aws_wafv2_regex_pattern_set]
    docs  = "https://docs.aws.amazon.com/waf/latest/APIReference/API_CreateRegexPatternSet.html"
    says  = "It is created under a scope and a name, and a duplicate is an error."
  }
}

claim "waf_rule_group_name" {
  reason = "The name is unique in a WAF scope."
  type   = aws_wafv2_rule_group
  key    = [self.scope, self.name]
  evidence {
    types = [aws_wafv2_rule_group]
    docs  = "https://docs.aws.amazon.com/waf/latest/APIReference/API_CreateRuleGroup.html"
    says  = "It is created under a scope and a name, and a duplicate is an error."
  }
}

claim "waf_web_acl_name" {
  reason = "The name is unique in a WAF scope."
  type   = aws_wafv2_web_acl
  key    = [self.scope, self.name]
  evidence {
    types = [aws_wafv2_web_acl]
    docs  = "https://docs.aws.amazon.com/waf/latest/APIReference/API_CreateWebACL.html"
    says  = "It is created under a scope and a name, and a duplicate is an error."
  }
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
  evidence {
    types = [aws_db_instance, aws_rds_cluster_instance, aws_db_parameter_group]
    docs  = "https://docs.aws.amazon.com/AmazonRDS/latest/APIReference/API_DeleteDBParameterGroup.html"
    says  = "No instance may have the group."
  }
  evidence {
    types = [aws_neptune_cluster_instance, aws_neptune_parameter_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/neptune-2014-10-31/DeleteDBParameterGroup"
    says  = "No instance may have the group."
  }
}

claim "db_parameter_group_name" {
  reason = "The name is unique in a region."
  type   = [aws_db_parameter_group, aws_neptune_parameter_group]
  key    = [self.name]
  evidence {
    types = [aws_db_parameter_group]
    docs  = "https://docs.aws.amazon.com/AmazonRDS/latest/APIReference/API_CreateDBParameterGroup.html"
    says  = "A name that is taken is an error."
  }
  evidence {
    types = [aws_neptune_parameter_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/neptune-2014-10-31/CreateDBParameterGroup"
    says  = "A name that is taken is an error."
  }
}

link "cluster_parameter_group_users" {
  reason = "A parameter group cannot be deleted while a database has it."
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
  evidence {
    types = [aws_rds_cluster, aws_rds_cluster_parameter_group]
    docs  = "https://docs.aws.amazon.com/AmazonRDS/latest/APIReference/API_DeleteDBClusterParameterGroup.html"
    says  = "No cluster may have the group."
  }
  evidence {
    types = [aws_docdb_cluster, aws_docdb_cluster_parameter_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/docdb-2014-10-31/DeleteDBClusterParameterGroup"
    says  = "No cluster may have the group."
  }
  evidence {
    types = [aws_neptune_cluster, aws_neptune_cluster_parameter_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/neptune-2014-10-31/DeleteDBClusterParameterGroup"
    says  = "No cluster may have the group."
  }
}

claim "cluster_parameter_group_name" {
  reason = "The name is unique in a region."
  type = [
    aws_rds_cluster_parameter_group,
    aws_docdb_cluster_parameter_group,
    aws_neptune_cluster_parameter_group,
  ]
  key = [self.name]
  evidence {
    types = [aws_rds_cluster_parameter_group]
    docs  = "https://docs.aws.amazon.com/AmazonRDS/latest/APIReference/API_CreateDBClusterParameterGroup.html"
    says  = "A name that is taken is an error."
  }
  evidence {
    types = [aws_docdb_cluster_parameter_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/docdb-2014-10-31/CreateDBClusterParameterGroup"
    says  = "A name that is taken is an error."
  }
  evidence {
    types = [aws_neptune_cluster_parameter_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/neptune-2014-10-31/CreateDBClusterParameterGroup"
    says  = "A name that is taken is an error."
  }
}

link "option_group_users" {
  reason = "An option group cannot be deleted while a database has it."
  from   = aws_db_instance.option_group_name
  to     = [aws_db_option_group.name, aws_db_option_group.id]
  where  = try(to.skip_destroy, false) != true
  holds { release = ["update"] }
  evidence {
    types = [aws_db_instance, aws_db_option_group]
    docs  = "https://github.com/awsdocs/amazon-rds-user-guide/blob/f2e9ed35fb/doc_source/USER_WorkingWithOptionGroups.md"
    says  = "Only a group that no instance or snapshot has can be deleted."
  }
}

claim "option_group_name" {
  reason = "The name is unique in a region."
  type   = aws_db_option_group
  key    = [self.name]
  evidence {
    types = [aws_db_option_group]
    docs  = "https://docs.aws.amazon.com/AmazonRDS/latest/APIReference/API_CreateOptionGroup.html"
    says  = "Creating a group that exists is an error."
  }
}

link "cache_parameter_group_users" {
  reason = "A parameter group cannot be deleted while a database has it."
  from   = [aws_elasticache_cluster.parameter_group_name, aws_elasticache_replication_group.parameter_group_name]
  to     = [aws_elasticache_parameter_group.name, aws_elasticache_parameter_group.id]
  holds { release = ["update"] }
  evidence {
    types = [aws_elasticache_cluster, aws_elasticache_replication_group, aws_elasticache_parameter_group]
    docs  = "https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_DeleteCacheParameterGroup.html"
    says  = "No cache cluster may have the group."
  }
}

claim "cache_parameter_group_name" {
  reason = "The name is unique in a region."
  type   = aws_elasticache_parameter_group
  key    = [self.name]
  evidence {
    types = [aws_elasticache_parameter_group]
    docs  = "https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_CreateCacheParameterGroup.html"
    says  = "A name that is taken is an error."
  }
}

link "memorydb_parameter_group_users" {
  reason = "A parameter group cannot be deleted while a database has it."
  from   = aws_memorydb_cluster.parameter_group_name
  to     = [aws_memorydb_parameter_group.name, aws_memorydb_parameter_group.id]
  holds { release = ["update"] }
  evidence {
    types = [aws_memorydb_cluster, aws_memorydb_parameter_group]
    docs  = "https://docs.aws.amazon.com/memorydb/latest/APIReference/API_DeleteParameterGroup.html"
    says  = "No cluster may have the group."
  }
}

claim "memorydb_parameter_group_name" {
  reason = "The name is unique in a region."
  type   = aws_memorydb_parameter_group
  key    = [self.name]
  evidence {
    types = [aws_memorydb_parameter_group]
    docs  = "https://docs.aws.amazon.com/memorydb/latest/APIReference/API_CreateParameterGroup.html"
    says  = "A name that is taken is an error."
  }
}

link "dax_parameter_group_users" {
  reason = "A parameter group cannot be deleted while a database has it."
  from   = aws_dax_cluster.parameter_group_name
  to     = [aws_dax_parameter_group.name, aws_dax_parameter_group.id]
  holds { release = ["update"] }
  evidence {
    types = [aws_dax_cluster, aws_dax_parameter_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/dax-2017-04-19/DeleteParameterGroup"
    says  = "No cluster may have the group."
  }
}

claim "dax_parameter_group_name" {
  reason = "The name is unique in a region."
  type   = aws_dax_parameter_group
  key    = [self.name]
  evidence {
    types = [aws_dax_parameter_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/dax-2017-04-19/CreateParameterGroup"
    says  = "Creating a group that exists is an error."
  }
}

link "redshift_parameter_group_users" {
  reason = "A parameter group cannot be deleted while a database has it."
  from   = aws_redshift_cluster.cluster_parameter_group_name
  to     = [aws_redshift_parameter_group.name, aws_redshift_parameter_group.id]
  holds { release = ["update"] }
  evidence {
    types = [aws_redshift_cluster, aws_redshift_parameter_group]
    docs  = "https://docs.aws.amazon.com/redshift/latest/APIReference/API_DeleteClusterParameterGroup.html"
    says  = "No cluster may have the group."
  }
}

claim "redshift_parameter_group_name" {
  reason = "The name is unique in a region."
  type   = aws_redshift_parameter_group
  key    = [self.name]
  evidence {
    types = [aws_redshift_parameter_group]
    docs  = "https://docs.aws.amazon.com/redshift/latest/APIReference/API_CreateClusterParameterGroup.html"
    says  = "A name that is taken is an error."
  }
}

link "db_subnet_group_users" {
  reason = "A subnet group cannot be deleted while a database has it."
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
  evidence {
    types = [aws_db_instance, aws_rds_cluster, aws_db_subnet_group]
    docs  = "https://docs.aws.amazon.com/AmazonRDS/latest/APIReference/API_DeleteDBSubnetGroup.html"
    says  = "A group that is in use cannot be deleted."
  }
  evidence {
    types = [aws_docdb_cluster, aws_docdb_subnet_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/docdb-2014-10-31/DeleteDBSubnetGroup"
    says  = "A group that is in use cannot be deleted."
  }
  evidence {
    types = [aws_neptune_cluster, aws_neptune_subnet_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/neptune-2014-10-31/DeleteDBSubnetGroup"
    says  = "A group that is in use cannot be deleted."
  }
}

claim "db_subnet_group_name" {
  reason = "The name is unique in a region."
  type   = [aws_db_subnet_group, aws_docdb_subnet_group, aws_neptune_subnet_group]
  key    = [self.name]
  evidence {
    types = [aws_db_subnet_group]
    docs  = "https://docs.aws.amazon.com/AmazonRDS/latest/APIReference/API_CreateDBSubnetGroup.html"
    says  = "A name that is taken is an error."
  }
  evidence {
    types = [aws_docdb_subnet_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/docdb-2014-10-31/CreateDBSubnetGroup"
    says  = "A name that is taken is an error."
  }
  evidence {
    types = [aws_neptune_subnet_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/neptune-2014-10-31/CreateDBSubnetGroup"
    says  = "A name that is taken is an error."
  }
}

link "cache_subnet_group_users" {
  reason = "A subnet group cannot be deleted while a database has it."
  from   = [aws_elasticache_cluster.subnet_group_name, aws_elasticache_replication_group.subnet_group_name]
  to     = [aws_elasticache_subnet_group.name, aws_elasticache_subnet_group.id]
  holds { release = ["update"] }
  evidence {
    types = [aws_elasticache_cluster, aws_elasticache_replication_group, aws_elasticache_subnet_group]
    docs  = "https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_DeleteCacheSubnetGroup.html"
    says  = "No cluster may have the group."
  }
}

claim "cache_subnet_group_name" {
  reason = "The name is unique in a region."
  type   = aws_elasticache_subnet_group
  key    = [self.name]
  evidence {
    types = [aws_elasticache_subnet_group]
    docs  = "https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_CreateCacheSubnetGroup.html"
    says  = "A name that is taken is an error."
  }
}

link "memorydb_subnet_group_users" {
  reason = "A subnet group cannot be deleted while a database has it."
  from   = aws_memorydb_cluster.subnet_group_name
  to     = [aws_memorydb_subnet_group.name, aws_memorydb_subnet_group.id]
  holds { release = ["update"] }
  evidence {
    types = [aws_memorydb_cluster, aws_memorydb_subnet_group]
    docs  = "https://docs.aws.amazon.com/memorydb/latest/APIReference/API_DeleteSubnetGroup.html"
    says  = "No cluster may have the group."
  }
}

claim "memorydb_subnet_group_name" {
  reason = "The name is unique in a region."
  type   = aws_memorydb_subnet_group
  key    = [self.name]
  evidence {
    types = [aws_memorydb_subnet_group]
    docs  = "https://docs.aws.amazon.com/memorydb/latest/APIReference/API_CreateSubnetGroup.html"
    says  = "A name that is taken is an error."
  }
}

link "dax_subnet_group_users" {
  reason = "A subnet group cannot be deleted while a database has it."
  from   = aws_dax_cluster.subnet_group_name
  to     = [aws_dax_subnet_group.name, aws_dax_subnet_group.id]
  holds { release = ["update"] }
  evidence {
    types = [aws_dax_cluster, aws_dax_subnet_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/dax-2017-04-19/DeleteSubnetGroup"
    says  = "No cluster may have the group."
  }
}

claim "dax_subnet_group_name" {
  reason = "The name is unique in a region."
  type   = aws_dax_subnet_group
  key    = [self.name]
  evidence {
    types = [aws_dax_subnet_group]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/dax-2017-04-19/CreateSubnetGroup"
    says  = "Creating a group that exists is an error."
  }
}

link "redshift_subnet_group_users" {
  reason = "A subnet group cannot be deleted while a database has it."
  from   = aws_redshift_cluster.cluster_subnet_group_name
  to     = [aws_redshift_subnet_group.name, aws_redshift_subnet_group.id]
  holds { release = ["update"] }
  evidence {
    types = [aws_redshift_cluster, aws_redshift_subnet_group]
    docs  = "https://docs.aws.amazon.com/redshift/latest/APIReference/API_DeleteClusterSubnetGroup.html"
    says  = "A group that is in use cannot be deleted."
  }
}

claim "redshift_subnet_group_name" {
  reason = "The name is unique in a region."
  type   = aws_redshift_subnet_group
  key    = [self.name]
  evidence {
    types = [aws_redshift_subnet_group]
    docs  = "https://docs.aws.amazon.com/redshift/latest/APIReference/API_CreateClusterSubnetGroup.html"
    says  = "A name that is taken is an error."
  }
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
  from   = [aws_db_subnet_group.subnet_ids, aws_docdb_subnet_group.subnet_ids, aws_neptune_subnet_group.subnet_ids]
  to     = aws_subnet.id
  global = true
}

# Replacing the group is no way out: that would replace a cluster which names it.
change "subnet_group_stays_in_vpc" {
  reason = "A subnet group cannot move to another VPC."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/16419"
  type   = [aws_db_subnet_group, aws_docdb_subnet_group, aws_neptune_subnet_group]
  condition = alltrue([
    for subnet in targets(after, "subnet_group_subnets") :
    subnet.vpc_id == try(coalesce(before.vpc_id), targets(before, "subnet_group_subnets")[0].vpc_id, subnet.vpc_id)
  ])
  error_message = "The new subnets are in another VPC. Add a second subnet group for them."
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
  evidence {
    types = [aws_db_instance]
    docs  = "https://github.com/awsdocs/amazon-rds-user-guide/blob/f2e9ed35fb/doc_source/USER_VPC.VPC2VPC.md"
    says  = "An instance's new subnet group must be in another VPC."
  }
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
  evidence {
    types = [aws_db_instance]
    docs  = "https://github.com/awsdocs/amazon-rds-user-guide/blob/f2e9ed35fb/doc_source/USER_UpgradeDBInstance.PostgreSQL.md"
    says  = "For a minor version of PostgreSQL, every read replica must be upgraded first."
  }
  evidence {
    types = [aws_db_instance]
    docs  = "https://github.com/awsdocs/amazon-rds-user-guide/blob/f2e9ed35fb/doc_source/USER_UpgradeDBInstance.MySQL.md"
    says  = "For MySQL, every read replica must be upgraded first."
  }
  evidence {
    types = [aws_db_instance]
    docs  = "https://github.com/awsdocs/amazon-rds-user-guide/blob/f2e9ed35fb/doc_source/USER_UpgradeDBInstance.MariaDB.md"
    says  = "For MariaDB, every read replica must be upgraded first."
  }
}

locals {
  major_version = "^.*\\."
  minor_version = "\\.(\\d+)$"
}

# Not disposable: the instances are what stops an edit that replaces the cluster from deleting its data.
link "cluster_instances" {
  reason = "A database cluster cannot be deleted while it has instances."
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
  evidence {
    types = [aws_rds_cluster, aws_rds_cluster_instance]
    docs  = "https://github.com/awsdocs/amazon-aurora-user-guide/blob/7a931b460f/doc_source/USER_DeleteCluster.md"
    says  = "A cluster is deleted once it has no instances. Its deletion protection does not cover them."
  }
}

link "in_dynamodb_table" {
  reason = "Deleting a table deletes its items and settings."
  from = [
    aws_dynamodb_contributor_insights.table_name,
    aws_dynamodb_kinesis_streaming_destination.table_name,
    aws_dynamodb_table_item.table_name,
  ]
  to        = [aws_dynamodb_table.name, aws_dynamodb_table.id]
  contained = true
  evidence {
    types = [aws_dynamodb_table, aws_dynamodb_table_item]
    docs  = "https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_DeleteTable.html"
    says  = "Deleting a table deletes its items."
  }
  evidence {
    types = [aws_dynamodb_contributor_insights]
    docs  = "https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_UpdateContributorInsights.html"
    says  = "It is a status of one table or index."
  }
  evidence {
    types = [aws_dynamodb_kinesis_streaming_destination]
    docs  = "https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_EnableKinesisStreamingDestination.html"
    says  = "It is switched on for one table, and has no name of its own."
  }
}

# ---- Buckets ----

link "in_bucket" {
  reason = "Deleting a bucket deletes its settings."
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
    aws_s3_bucket_public_access_block.bucket,
    aws_s3_bucket_replication_configuration.bucket,
    aws_s3_bucket_request_payment_configuration.bucket,
    aws_s3_bucket_server_side_encryption_configuration.bucket,
    aws_s3_bucket_versioning.bucket,
    aws_s3_bucket_website_configuration.bucket,
  ]
  to        = [aws_s3_bucket.bucket, aws_s3_bucket.id]
  contained = true
  evidence {
    types = [
      aws_s3_bucket, aws_s3_bucket_accelerate_configuration, aws_s3_bucket_acl, aws_s3_bucket_cors_configuration,
      aws_s3_bucket_lifecycle_configuration, aws_s3_bucket_logging, aws_s3_bucket_notification,
      aws_s3_bucket_object_lock_configuration, aws_s3_bucket_replication_configuration,
      aws_s3_bucket_request_payment_configuration, aws_s3_bucket_versioning, aws_s3_bucket_website_configuration,
    ]
    docs = "https://github.com/awsdocs/amazon-s3-userguide/blob/cc53dd6a44/doc_source/UsingBucket.md"
    says = "These are listed as subresources, which exist only within their bucket."
  }
  evidence {
    types = [aws_s3_bucket_abac]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketAbac.html"
    says  = "It is a subresource of the bucket."
  }
  evidence {
    types = [aws_s3_bucket_analytics_configuration]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketAnalyticsConfiguration.html"
    says  = "It is a subresource of the bucket."
  }
  evidence {
    types = [aws_s3_bucket_intelligent_tiering_configuration]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketIntelligentTieringConfiguration.html"
    says  = "It is a subresource of the bucket."
  }
  evidence {
    types = [aws_s3_bucket_inventory]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketInventoryConfiguration.html"
    says  = "It is a subresource of the bucket."
  }
  evidence {
    types = [aws_s3_bucket_metric]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketMetricsConfiguration.html"
    says  = "It is a subresource of the bucket."
  }
  evidence {
    types = [aws_s3_bucket_ownership_controls]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketOwnershipControls.html"
    says  = "It is a subresource of the bucket."
  }
  evidence {
    types = [aws_s3_bucket_public_access_block]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutPublicAccessBlock.html"
    says  = "It is a subresource of the bucket."
  }
  evidence {
    types = [aws_s3_bucket_server_side_encryption_configuration]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketEncryption.html"
    says  = "It is a subresource of the bucket."
  }
}

link "policy_in_bucket" {
  formerly  = ["in_bucket"]
  reason    = "Deleting a bucket deletes its policy."
  from      = aws_s3_bucket_policy.bucket
  to        = [aws_s3_bucket.bucket, aws_s3_bucket.id]
  where     = length(regexall(local.denial, from.policy)) == 0
  contained = true
  evidence {
    types = [aws_s3_bucket, aws_s3_bucket_policy]
    docs  = "https://github.com/awsdocs/amazon-s3-userguide/blob/cc53dd6a44/doc_source/UsingBucket.md"
    says  = "These are listed as subresources, which exist only within their bucket."
  }
}

link "bucket_denials" {
  formerly = ["in_bucket"]
  reason   = "A bucket's policy can deny its delete."
  from     = aws_s3_bucket_policy.bucket
  to       = [aws_s3_bucket.bucket, aws_s3_bucket.id]
  where    = length(regexall(local.denial, from.policy)) > 0
  holds { release = ["replace"] }
  evidence {
    types = [aws_s3_bucket_policy, aws_s3_bucket]
    docs  = "https://github.com/awsdocs/amazon-s3-userguide/blob/cc53dd6a44/doc_source/delete-bucket.md"
    says  = "A policy that denies the delete must be changed or deleted first."
  }
}

link "objects_in_bucket" {
  reason    = "With force_destroy, deleting a bucket deletes its objects."
  from      = [aws_s3_bucket_object.bucket, aws_s3_object.bucket, aws_s3_object_copy.bucket]
  to        = [aws_s3_bucket.bucket, aws_s3_bucket.id]
  where     = to.force_destroy == true
  contained = true
  evidence {
    types = [aws_s3_bucket_object, aws_s3_object, aws_s3_object_copy, aws_s3_bucket]
    docs  = "https://github.com/hashicorp/terraform-provider-aws/blob/02b447226c/website/docs/r/s3_bucket.html.markdown"
    says  = "With force_destroy the provider deletes every object, even a locked one, and then the bucket."
  }
}

link "bucket_not_empty" {
  reason = "Without force_destroy, a bucket cannot be deleted while it has objects."
  from   = [aws_s3_bucket_object.bucket, aws_s3_object.bucket, aws_s3_object_copy.bucket]
  to     = [aws_s3_bucket.bucket, aws_s3_bucket.id]
  where  = to.force_destroy != true
  holds { release = ["update"] }
  evidence {
    types = [aws_s3_bucket_object, aws_s3_object, aws_s3_object_copy, aws_s3_bucket]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_DeleteBucket.html"
    says  = "Every object must be deleted first."
  }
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
  # The provider's S3 client retries this conflict: https://github.com/hashicorp/terraform-provider-aws/pull/33531
  refuse = false
}

claim "bucket_policy" {
  reason = "A bucket has one policy, so deleting the old one last would delete the new one."
  type   = aws_s3_bucket_policy
  key    = [self.bucket]
  refuse = false
  evidence {
    types = [aws_s3_bucket_policy]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_DeleteBucketPolicy.html"
    says  = "The delete names only the bucket."
  }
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
  from   = [aws_iam_role_policy.role, aws_iam_role_policy_attachment.role]
  to     = [aws_iam_role.name, aws_iam_role.id]
  holds { release = ["replace"] }
  evidence {
    types = [aws_iam_role_policy, aws_iam_role_policy_attachment, aws_iam_role]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DeleteRole.html"
    says  = "Inline and attached policies must be removed first."
  }
}

link "role_lists" {
  reason = "A role must leave its instance profiles and attachments before it is deleted."
  from   = [aws_iam_instance_profile.role, aws_iam_policy_attachment.roles]
  to     = [aws_iam_role.name, aws_iam_role.id]
  holds { release = ["update", "detach"] }
  evidence {
    types = [aws_iam_instance_profile, aws_iam_policy_attachment, aws_iam_role]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DeleteRole.html"
    says  = "Attached policies and instance profiles must be removed first."
  }
}

link "user_parts" {
  reason = "A user cannot be deleted while it has policies, groups or credentials."
  from = [
    aws_iam_access_key.user,
    aws_iam_user_group_membership.user,
    aws_iam_user_login_profile.user,
    aws_iam_user_policy.user,
    aws_iam_user_policy_attachment.user,
  ]
  to = [aws_iam_user.name, aws_iam_user.id]
  holds { release = ["replace"] }
  evidence {
    types = [
      aws_iam_access_key, aws_iam_user_group_membership, aws_iam_user_login_profile, aws_iam_user_policy,
      aws_iam_user_policy_attachment, aws_iam_user,
    ]
    docs = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DeleteUser.html"
    says = "The password, access keys, policies and group memberships must be removed first."
  }
}

link "user_lists" {
  reason = "A user must leave its groups and attachments before it is deleted."
  from   = [aws_iam_group_membership.users, aws_iam_policy_attachment.users]
  to     = [aws_iam_user.name, aws_iam_user.id]
  holds { release = ["update", "detach"] }
  evidence {
    types = [aws_iam_group_membership, aws_iam_policy_attachment, aws_iam_user]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DeleteUser.html"
    says  = "Attached policies and group memberships must be removed first."
  }
}

link "group_parts" {
  reason = "A group cannot be deleted while it has policies or members."
  from   = [aws_iam_group_membership.group, aws_iam_group_policy.group, aws_iam_group_policy_attachment.group]
  to     = [aws_iam_group.name, aws_iam_group.id]
  holds { release = ["replace"] }
  evidence {
    types = [aws_iam_group_membership, aws_iam_group_policy, aws_iam_group_policy_attachment, aws_iam_group]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DeleteGroup.html"
    says  = "The group must have no users and no policies."
  }
}

link "group_lists" {
  reason = "A group must lose its members and attachments before it is deleted."
  from   = [aws_iam_user_group_membership.groups, aws_iam_policy_attachment.groups]
  to     = [aws_iam_group.name, aws_iam_group.id]
  holds { release = ["update", "detach"] }
  evidence {
    types = [aws_iam_user_group_membership, aws_iam_policy_attachment, aws_iam_group]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DeleteGroup.html"
    says  = "The group must have no users and no policies."
  }
}

link "exclusive_in_role" {
  reason    = "A new role has none of the old one's policies."
  from      = [aws_iam_role_policies_exclusive.role_name, aws_iam_role_policy_attachments_exclusive.role_name]
  to        = [aws_iam_role.name, aws_iam_role.id]
  contained = true
  evidence {
    types = [aws_iam_role_policies_exclusive, aws_iam_role_policy_attachments_exclusive, aws_iam_role]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DeleteRole.html"
    says  = "A role's inline and attached policies are gone before it is."
  }
}

link "policy_attachments" {
  reason = "A policy cannot be deleted while it is attached."
  from = [
    aws_iam_group_policy_attachment.policy_arn,
    aws_iam_role_policy_attachment.policy_arn,
    aws_iam_user_policy_attachment.policy_arn,
    aws_iam_policy_attachment.policy_arn,
  ]
  to     = [aws_iam_policy.arn, aws_iam_policy.id]
  global = true
  holds { release = ["replace"] }
  evidence {
    types = [
      aws_iam_group_policy_attachment, aws_iam_role_policy_attachment, aws_iam_user_policy_attachment,
      aws_iam_policy_attachment, aws_iam_policy,
    ]
    docs = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DeletePolicy.html"
    says = "It must first be detached from every user, group and role."
  }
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
  evidence {
    types = [
      aws_iam_role, aws_iam_group_policy_attachments_exclusive, aws_iam_role_policy_attachments_exclusive,
      aws_iam_user_policy_attachments_exclusive, aws_iam_policy,
    ]
    docs = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DeletePolicy.html"
    says = "It must first be detached from every user, group and role."
  }
}

# Never detached: that would widen what the role or the user may do.
link "permissions_boundaries" {
  reason = "A policy cannot be deleted while it is a permissions boundary."
  from   = [aws_iam_role.permissions_boundary, aws_iam_user.permissions_boundary]
  to     = [aws_iam_policy.arn, aws_iam_policy.id]
  global = true
  holds { release = ["update"] }
  evidence {
    types = [aws_iam_policy]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DeletePolicy.html"
    says  = "It must first be detached from all that ListEntitiesForPolicy gives."
  }
  evidence {
    types = [aws_iam_role, aws_iam_user]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_ListEntitiesForPolicy.html"
    says  = "The list includes those whose permissions boundary it is."
  }
}

claim "role_name" {
  reason = "The name is unique in an account, whatever its case or path."
  type   = aws_iam_role
  key    = [lower(self.name)]
  evidence {
    types = [aws_iam_role]
    docs  = "https://github.com/awsdocs/iam-user-guide/blob/e2b8637a82/doc_source/reference_iam-quotas.md"
    says  = "The name must be unique in the account, whatever its case."
  }
}

claim "policy_name" {
  reason = "The name is unique in an account, whatever its case or path."
  type   = aws_iam_policy
  key    = [lower(self.name)]
  evidence {
    types = [aws_iam_policy]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_CreatePolicy.html"
    says  = "The name must be unique in the account, whatever its case."
  }
}

claim "user_name" {
  reason = "The name is unique in an account, whatever its case or path."
  type   = aws_iam_user
  key    = [lower(self.name)]
  evidence {
    types = [aws_iam_user]
    docs  = "https://github.com/awsdocs/iam-user-guide/blob/e2b8637a82/doc_source/reference_iam-quotas.md"
    says  = "The name must be unique in the account, whatever its case."
  }
}

claim "group_name" {
  reason = "The name is unique in an account, whatever its case or path."
  type   = aws_iam_group
  key    = [lower(self.name)]
  evidence {
    types = [aws_iam_group]
    docs  = "https://github.com/awsdocs/iam-user-guide/blob/e2b8637a82/doc_source/reference_iam-quotas.md"
    says  = "The name must be unique in the account, whatever its case."
  }
}

claim "instance_profile_name" {
  reason = "The name is unique in an account, whatever its case or path."
  type   = aws_iam_instance_profile
  key    = [lower(self.name)]
  evidence {
    types = [aws_iam_instance_profile]
    docs  = "https://github.com/awsdocs/iam-user-guide/blob/e2b8637a82/doc_source/reference_iam-quotas.md"
    says  = "The name must be unique in the account, whatever its case."
  }
}

claim "role_attachment" {
  reason = "Attaching twice is one attachment, so detaching last would undo both."
  type   = aws_iam_role_policy_attachment
  key    = [self.role, self.policy_arn]
  refuse = false
  evidence {
    types = [aws_iam_role_policy_attachment]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DetachRolePolicy.html"
    says  = "The detach names only the role and the policy."
  }
}

claim "user_attachment" {
  reason = "Attaching twice is one attachment, so detaching last would undo both."
  type   = aws_iam_user_policy_attachment
  key    = [self.user, self.policy_arn]
  refuse = false
  evidence {
    types = [aws_iam_user_policy_attachment]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DetachUserPolicy.html"
    says  = "The detach names only the user and the policy."
  }
}

claim "group_attachment" {
  reason = "Attaching twice is one attachment, so detaching last would undo both."
  type   = aws_iam_group_policy_attachment
  key    = [self.group, self.policy_arn]
  refuse = false
  evidence {
    types = [aws_iam_group_policy_attachment]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_DetachGroupPolicy.html"
    says  = "The detach names only the group and the policy."
  }
}

claim "role_inline_policy" {
  reason = "A role has one inline policy of a name, so deleting the old one last would delete the new one."
  type   = aws_iam_role_policy
  key    = [self.role, self.name]
  refuse = false
  evidence {
    types = [aws_iam_role_policy]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_PutRolePolicy.html"
    says  = "It adds the policy, or updates the one of that name."
  }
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
  evidence {
    types = [aws_kms_key, aws_kms_alias]
    docs  = "https://docs.aws.amazon.com/kms/latest/APIReference/API_ScheduleKeyDeletion.html"
    says  = "The key is unusable at once. In the end its aliases go, and what it encrypted cannot be recovered."
  }
  evidence {
    types = [aws_cloudtrail]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/cloudtrail-2013-11-01/CreateTrail"
    says  = "The key encrypts the trail's logs."
  }
  evidence {
    types = [aws_cloudwatch_log_group]
    docs  = "https://docs.aws.amazon.com/AmazonCloudWatchLogs/latest/APIReference/API_CreateLogGroup.html"
    says  = "The key encrypts the log data."
  }
  evidence {
    types = [aws_secretsmanager_secret]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/secretsmanager-2017-10-17/CreateSecret"
    says  = "The key encrypts the secret's value."
  }
  evidence {
    types = [aws_kinesis_stream]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/kinesis-2013-12-02/StartStreamEncryption"
    says  = "The key encrypts the stream."
  }
  evidence {
    types = [aws_ebs_volume]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_CreateVolume.html"
    says  = "The key encrypts the volume."
  }
  evidence {
    types = [aws_ebs_default_kms_key]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_ModifyEbsDefaultKmsKeyId.html"
    says  = "The key encrypts the region's new volumes."
  }
  evidence {
    types = [aws_efs_file_system]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/elasticfilesystem-2015-02-01/CreateFileSystem"
    says  = "The key protects the file system."
  }
  evidence {
    types = [aws_db_instance]
    docs  = "https://docs.aws.amazon.com/AmazonRDS/latest/APIReference/API_CreateDBInstance.html"
    says  = "The key encrypts the instance."
  }
  evidence {
    types = [aws_rds_cluster]
    docs  = "https://docs.aws.amazon.com/AmazonRDS/latest/APIReference/API_CreateDBCluster.html"
    says  = "The key encrypts the cluster."
  }
  evidence {
    types = [aws_docdb_cluster]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/docdb-2014-10-31/CreateDBCluster"
    says  = "The key encrypts the cluster."
  }
  evidence {
    types = [aws_neptune_cluster]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/neptune-2014-10-31/CreateDBCluster"
    says  = "The key encrypts the cluster."
  }
  evidence {
    types = [aws_redshift_cluster]
    docs  = "https://docs.aws.amazon.com/redshift/latest/APIReference/API_CreateCluster.html"
    says  = "The key encrypts the cluster's data."
  }
  evidence {
    types = [aws_elasticache_replication_group]
    docs  = "https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_CreateReplicationGroup.html"
    says  = "The key encrypts the disk."
  }
  evidence {
    types = [aws_sns_topic]
    docs  = "https://docs.aws.amazon.com/sns/latest/api/API_SetTopicAttributes.html"
    says  = "KmsMasterKeyId is the key of the topic's encryption."
  }
  evidence {
    types = [aws_sqs_queue]
    docs  = "https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_SetQueueAttributes.html"
    says  = "KmsMasterKeyId is the key of the queue's encryption."
  }
  evidence {
    types = [aws_lambda_function]
    docs  = "https://docs.aws.amazon.com/lambda/latest/api/API_CreateFunction.html"
    says  = "The key encrypts the function's environment and snapshots."
  }
  evidence {
    types = [aws_backup_vault]
    docs  = "https://docs.aws.amazon.com/goto/WebAPI/backup-2018-11-15/CreateBackupVault"
    says  = "The key protects the backups."
  }
  evidence {
    types = [aws_dynamodb_table]
    docs  = "https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_SSESpecification.html"
    says  = "The key encrypts the table."
  }
  evidence {
    types = [aws_ssm_parameter]
    docs  = "https://docs.aws.amazon.com/systems-manager/latest/APIReference/API_PutParameter.html"
    says  = "The key encrypts the parameter."
  }
  evidence {
    types = [aws_s3_bucket_server_side_encryption_configuration]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_ServerSideEncryptionByDefault.html"
    says  = "The key encrypts the bucket's objects by default."
  }
}

claim "kms_key_id" {
  reason = "Keys have no names."
  type   = aws_kms_key
  key    = [self.id]
  evidence {
    types = [aws_kms_key]
    docs  = "https://docs.aws.amazon.com/kms/latest/APIReference/API_CreateKey.html"
    says  = "It needs no argument, and makes a new key each time."
  }
}

claim "kms_alias_name" {
  reason = "Alias names are unique in a region."
  type   = aws_kms_alias
  key    = [self.name]
  evidence {
    types = [aws_kms_alias]
    docs  = "https://docs.aws.amazon.com/kms/latest/APIReference/API_CreateAlias.html"
    says  = "An alias must be unique in the account and region."
  }
}

# ---- Objects that move to another address ----

# A renamed block is a create and a delete of one name. Run together, the create fails, or adopts what the delete then
# removes. These claims order the two, and let objects share a name, since that can be harmless.

claim "bucket_name" {
  reason = "One bucket at a time has a name, in all regions and accounts."
  type   = aws_s3_bucket
  key    = [self.bucket]
  global = true
  refuse = false
  evidence {
    types = [aws_s3_bucket]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_CreateBucket.html"
    says  = "The name must be unique across accounts and regions."
  }
}

claim "queue_name" {
  reason = "One queue at a time has a name."
  type   = aws_sqs_queue
  key    = [self.name]
  refuse = false
  evidence {
    types = [aws_sqs_queue]
    docs  = "https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_CreateQueue.html"
    says  = "A name that is taken is an error only if the attributes differ."
  }
}

claim "topic_name" {
  reason = "One topic at a time has a name."
  type   = aws_sns_topic
  key    = [self.name]
  refuse = false
  evidence {
    types = [aws_sns_topic]
    docs  = "https://docs.aws.amazon.com/sns/latest/api/API_CreateTopic.html"
    says  = "A name that is taken returns the topic that has it."
  }
}

claim "log_group_name" {
  reason = "One log group at a time has a name."
  type   = aws_cloudwatch_log_group
  key    = [self.name]
  refuse = false
  evidence {
    types = [aws_cloudwatch_log_group]
    docs  = "https://docs.aws.amazon.com/AmazonCloudWatchLogs/latest/APIReference/API_CreateLogGroup.html"
    says  = "The name must be unique in the account and region."
  }
}

claim "alarm_name" {
  reason = "One alarm at a time has a name."
  type   = aws_cloudwatch_metric_alarm
  key    = [self.alarm_name]
  refuse = false
  evidence {
    types = [aws_cloudwatch_metric_alarm]
    docs  = "https://docs.aws.amazon.com/AmazonCloudWatch/latest/APIReference/API_PutMetricAlarm.html"
    says  = "The name is unique in a region, and putting it again overwrites the alarm."
  }
}

claim "event_rule_name" {
  reason = "One event rule at a time has a name."
  type   = aws_cloudwatch_event_rule
  key    = [self.event_bus_name, self.name]
  refuse = false
  evidence {
    types = [aws_cloudwatch_event_rule]
    docs  = "https://docs.aws.amazon.com/eventbridge/latest/APIReference/API_PutRule.html"
    says  = "Putting a rule that exists replaces it."
  }
}

claim "parameter_name" {
  reason = "One parameter at a time has a name."
  type   = aws_ssm_parameter
  key    = [self.name]
  refuse = false
  evidence {
    types = [aws_ssm_parameter]
    docs  = "https://docs.aws.amazon.com/systems-manager/latest/APIReference/API_PutParameter.html"
    says  = "The name must be unique in the region."
  }
}

claim "table_name" {
  reason = "One table at a time has a name."
  type   = aws_dynamodb_table
  key    = [self.name]
  refuse = false
  evidence {
    types = [aws_dynamodb_table]
    docs  = "https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_CreateTable.html"
    says  = "The name must be unique in the account and region."
  }
}

claim "function_name" {
  reason = "One function at a time has a name."
  type   = aws_lambda_function
  key    = [self.function_name]
  refuse = false
}

claim "repository_name" {
  reason = "One repository at a time has a name."
  type   = aws_ecr_repository
  key    = [self.name]
  refuse = false
  evidence {
    types = [aws_ecr_repository]
    docs  = "https://docs.aws.amazon.com/AmazonECR/latest/APIReference/API_CreateRepository.html"
    says  = "Creating a repository that the registry has is an error."
  }
}

claim "ecs_cluster_name" {
  reason = "One ECS cluster at a time has a name."
  type   = aws_ecs_cluster
  key    = [self.name]
  refuse = false
  evidence {
    types = [aws_ecs_cluster]
    docs  = "https://docs.aws.amazon.com/AmazonECS/latest/APIReference/API_CreateCluster.html"
    says  = "A cluster has a unique name."
  }
}

claim "key_pair_name" {
  reason = "One key pair at a time has a name."
  type   = aws_key_pair
  key    = [self.key_name]
  refuse = false
  evidence {
    types = [aws_key_pair]
    docs  = "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_ImportKeyPair.html"
    says  = "A key pair has a unique name."
  }
}

claim "object_key" {
  reason = "An object with the same key overwrites the old one, which a later delete would remove."
  type   = [aws_s3_bucket_object, aws_s3_object]
  key    = [self.bucket, self.key]
  refuse = false
  evidence {
    types = [aws_s3_bucket_object, aws_s3_object]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutObject.html"
    says  = "A later write to a key overwrites the object."
  }
}

claim "queue_policy" {
  reason = "A queue has one policy, so deleting the old one last would delete the new one."
  type   = aws_sqs_queue_policy
  key    = [self.queue_url]
  refuse = false
  evidence {
    types = [aws_sqs_queue_policy]
    docs  = "https://docs.aws.amazon.com/AWSSimpleQueueService/latest/APIReference/API_SetQueueAttributes.html"
    says  = "The policy is one attribute of the queue."
  }
}

claim "topic_policy" {
  reason = "A topic has one policy, so deleting the old one last would delete the new one."
  type   = aws_sns_topic_policy
  key    = [self.arn]
  refuse = false
  evidence {
    types = [aws_sns_topic_policy]
    docs  = "https://docs.aws.amazon.com/sns/latest/api/API_SetTopicAttributes.html"
    says  = "The policy is one attribute of the topic."
  }
}

claim "subscription" {
  reason = "Subscribing again returns the old subscription, which a later delete would remove."
  type   = aws_sns_topic_subscription
  key    = [self.topic_arn, self.protocol, self.endpoint]
  refuse = false
}

claim "user_inline_policy" {
  reason = "A policy with the same name overwrites the old one, which a later delete would remove."
  type   = aws_iam_user_policy
  key    = [self.user, self.name]
  refuse = false
  evidence {
    types = [aws_iam_user_policy]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_PutUserPolicy.html"
    says  = "It adds the policy, or updates the one of that name."
  }
}

claim "group_inline_policy" {
  reason = "A policy with the same name overwrites the old one, which a later delete would remove."
  type   = aws_iam_group_policy
  key    = [self.group, self.name]
  refuse = false
  evidence {
    types = [aws_iam_group_policy]
    docs  = "https://docs.aws.amazon.com/IAM/latest/APIReference/API_PutGroupPolicy.html"
    says  = "It adds the policy, or updates the one of that name."
  }
}

claim "bucket_cors" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  type   = aws_s3_bucket_cors_configuration
  key    = [self.bucket]
  refuse = false
  evidence {
    types = [aws_s3_bucket_cors_configuration]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_DeleteBucketCors.html"
    says  = "The delete names only the bucket."
  }
}

claim "bucket_encryption" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  type   = aws_s3_bucket_server_side_encryption_configuration
  key    = [self.bucket]
  refuse = false
  evidence {
    types = [aws_s3_bucket_server_side_encryption_configuration]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_DeleteBucketEncryption.html"
    says  = "The delete names only the bucket."
  }
}

claim "bucket_lifecycle" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  type   = aws_s3_bucket_lifecycle_configuration
  key    = [self.bucket]
  refuse = false
  evidence {
    types = [aws_s3_bucket_lifecycle_configuration]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_DeleteBucketLifecycle.html"
    says  = "The delete names only the bucket."
  }
}

claim "bucket_logging" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  type   = aws_s3_bucket_logging
  key    = [self.bucket]
  refuse = false
  evidence {
    types = [aws_s3_bucket_logging]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketLogging.html"
    says  = "A bucket has one logging status, which is set whole."
  }
}

claim "bucket_notification" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  type   = aws_s3_bucket_notification
  key    = [self.bucket]
  refuse = false
  evidence {
    types = [aws_s3_bucket_notification]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketNotificationConfiguration.html"
    says  = "It replaces the bucket's whole configuration."
  }
}

claim "bucket_ownership" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  type   = aws_s3_bucket_ownership_controls
  key    = [self.bucket]
  refuse = false
  evidence {
    types = [aws_s3_bucket_ownership_controls]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_DeleteBucketOwnershipControls.html"
    says  = "The delete names only the bucket."
  }
}

claim "bucket_public_access" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  type   = aws_s3_bucket_public_access_block
  key    = [self.bucket]
  refuse = false
  evidence {
    types = [aws_s3_bucket_public_access_block]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_DeletePublicAccessBlock.html"
    says  = "The delete names only the bucket."
  }
}

claim "bucket_replication" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  type   = aws_s3_bucket_replication_configuration
  key    = [self.bucket]
  refuse = false
  evidence {
    types = [aws_s3_bucket_replication_configuration]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_DeleteBucketReplication.html"
    says  = "The delete names only the bucket."
  }
}

claim "bucket_versioning" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  type   = aws_s3_bucket_versioning
  key    = [self.bucket]
  refuse = false
  evidence {
    types = [aws_s3_bucket_versioning]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_PutBucketVersioning.html"
    says  = "A bucket has one versioning state, which is set whole."
  }
}

claim "bucket_website" {
  reason = "A bucket has one such setting, so deleting the old one last would delete the new one."
  type   = aws_s3_bucket_website_configuration
  key    = [self.bucket]
  refuse = false
  evidence {
    types = [aws_s3_bucket_website_configuration]
    docs  = "https://docs.aws.amazon.com/AmazonS3/latest/API/API_DeleteBucketWebsite.html"
    says  = "The delete names only the bucket."
  }
}
