# Microsoft Azure: hashicorp/azurerm. See docs/packs.md.
#
# Names match within a resource group. Ids are unique everywhere, so links by them are global.
scope = [self.resource_group_name]

# ---- Database replicas ----

locals {
  # A single server's SKU fixes its max_connections, and that is what Azure compares.
  connections = {
    B_Gen5_1  = 55, B_Gen5_2 = 105
    GP_Gen5_2 = 150, GP_Gen5_4 = 250, GP_Gen5_8 = 480, GP_Gen5_16 = 950, GP_Gen5_32 = 1500, GP_Gen5_64 = 1900
    MO_Gen5_2 = 300, MO_Gen5_4 = 500, MO_Gen5_8 = 960, MO_Gen5_16 = 1900, MO_Gen5_32 = 1987
  }

  # For each MO size, the largest GP size that has no more connections.
  stepping_stone = { MO_Gen5_2 = "GP_Gen5_4", MO_Gen5_4 = "GP_Gen5_8", MO_Gen5_8 = "GP_Gen5_16" }

  # The first number in a flexible server's SKU, as in GP_Standard_D4s_v3.
  cores = "\\d+"
}

link "postgresql_replica" {
  reason = "A primary can never be larger than one of its replicas."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/10284"
  from   = azurerm_postgresql_server.creation_source_server_id
  to     = azurerm_postgresql_server.id
  where  = from.create_mode == "Replica"
  global = true
  invariant {
    condition     = try(local.connections[from.sku_name] >= local.connections[to.sku_name], true)
    error_message = "A replica's SKU must allow at least as many connections as its primary's."
  }
  invariant {
    condition     = from.storage_mb >= to.storage_mb
    error_message = "A replica needs at least its primary's storage."
  }
}

change "postgresql_tier_change" {
  reason = "The provider takes any move from GP to MO for a raise, and gives the replicas the new SKU first."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/pull/10754"
  type   = azurerm_postgresql_server
  condition = (
    startswith(before.sku_name, "GP_") && startswith(after.sku_name, "MO_") && length(sources(before, "postgresql_replica")) > 0
    ? try(local.connections[after.sku_name] >= local.connections[before.sku_name], true)
    : true
  )
  error_message = "${after.sku_name} allows fewer connections than ${before.sku_name}, but the provider would change the replicas first, which Azure rejects. Apply ${local.stepping_stone[after.sku_name]} to all of these servers, and then ${after.sku_name}."
}

# A restored server and a promoted replica keep source_server_id too.
link "postgresql_flexible_replica" {
  reason = "A primary can never be larger than one of its replicas, nor be deleted before them."
  source = "https://learn.microsoft.com/azure/postgresql/read-replica/concepts-read-replicas"
  from   = azurerm_postgresql_flexible_server.source_server_id
  to     = azurerm_postgresql_flexible_server.id
  where  = from.create_mode == "Replica" && from.replication_role != "None"
  global = true
  holds { release = [] }
  invariant {
    condition     = regex(local.cores, from.sku_name) >= regex(local.cores, to.sku_name)
    error_message = "A replica needs at least its primary's vCores."
  }
  invariant {
    condition     = from.storage_mb >= to.storage_mb
    error_message = "A replica needs at least its primary's storage."
  }
  invariant {
    condition     = from.auto_grow_enabled == true || to.auto_grow_enabled != true
    error_message = "A primary can have storage auto-grow only if each replica has it."
  }
}

change "postgresql_flexible_upgrade" {
  reason = "A server cannot take a new major version while it has replicas."
  source = "https://learn.microsoft.com/azure/postgresql/read-replica/concepts-read-replicas"
  type   = azurerm_postgresql_flexible_server
  condition = after.version == before.version ? true : length(setintersection(
    [for replica in sources(before, "postgresql_flexible_replica") : replica.id],
    [for replica in sources(after, "postgresql_flexible_replica") : replica.id],
  )) == 0
  error_message = "Remove the replicas, upgrade the server, and then add them again."
}

# It only orders: Azure asks for this, but is not known to enforce it.
link "mysql_flexible_replica" {
  reason = "A replica that is smaller than its source falls behind."
  source = "https://learn.microsoft.com/azure/mysql/flexible-server/concepts-read-replicas"
  from   = azurerm_mysql_flexible_server.source_server_id
  to     = azurerm_mysql_flexible_server.id
  where  = from.create_mode == "Replica" && from.replication_role != "None"
  global = true
  invariant {
    condition     = regex(local.cores, from.sku_name) >= regex(local.cores, to.sku_name)
    error_message = "A replica should have at least its source's vCores."
    refuse        = false
  }
  invariant {
    condition     = try(from.storage[0].size_gb >= to.storage[0].size_gb, true)
    error_message = "A replica should have at least its source's storage."
    refuse        = false
  }
}

claim "one_change_per_server" {
  reason = "A server takes one operation at a time, and making or deleting a replica is one."
  source = "https://learn.microsoft.com/azure/postgresql/read-replica/concepts-read-replicas"
  type   = [azurerm_mysql_flexible_server, azurerm_postgresql_flexible_server]
  keys   = [[self.id], [self.source_server_id]]
  global = true
  during = "operation"
}

claim "one_change_per_server" {
  reason = "A server takes one operation at a time, and making or deleting a replica is one."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/28298"
  type   = [azurerm_postgresql_flexible_server_configuration, azurerm_postgresql_flexible_server_database]
  key    = [self.server_id]
  global = true
  during = "operation"
}

settle "server_busy" {
  reason = "A server restarts after some changes."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/28298"
  type = [
    azurerm_mysql_flexible_server,
    azurerm_mysql_flexible_server_configuration,
    azurerm_mysql_flexible_server_firewall_rule,
    azurerm_postgresql_flexible_server,
    azurerm_postgresql_flexible_server_configuration,
    azurerm_postgresql_flexible_server_firewall_rule,
    azurerm_mysql_flexible_database,
    azurerm_postgresql_flexible_server_database,
  ]
  action   = ["create", "update", "delete"]
  on_error = "Server(Is)?Busy|ServiceBusy"
  timeout  = "15m"
}

# ---- What goes with its parent ----

link "in_postgresql_server" {
  reason = "Deleting a server deletes its databases and settings."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    azurerm_postgresql_active_directory_administrator.server_name,
    azurerm_postgresql_configuration.server_name,
    azurerm_postgresql_database.server_name,
    azurerm_postgresql_firewall_rule.server_name,
    azurerm_postgresql_virtual_network_rule.server_name,
  ]
  to        = azurerm_postgresql_server.name
  contained = true
}

link "in_postgresql_flexible_server" {
  reason    = "Deleting a server deletes its databases and settings."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = azurerm_postgresql_flexible_server_active_directory_administrator.server_name
  to        = azurerm_postgresql_flexible_server.name
  contained = true
}

link "in_mysql_server" {
  reason = "Deleting a server deletes its databases and settings."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    azurerm_mysql_flexible_database.server_name,
    azurerm_mysql_flexible_server_configuration.server_name,
    azurerm_mysql_flexible_server_firewall_rule.server_name,
  ]
  to        = azurerm_mysql_flexible_server.name
  contained = true
}

link "in_mssql_server" {
  reason    = "Deleting a server deletes its databases and settings."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = azurerm_mssql_server_security_alert_policy.server_name
  to        = azurerm_mssql_server.name
  contained = true
}

link "in_server_by_id" {
  reason = "Deleting a server deletes its databases and settings."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    azurerm_postgresql_flexible_server_configuration.server_id,
    azurerm_postgresql_flexible_server_database.server_id,
    azurerm_postgresql_flexible_server_firewall_rule.server_id,
    azurerm_mssql_database.server_id,
    azurerm_mssql_firewall_rule.server_id,
    azurerm_mssql_virtual_network_rule.server_id,
  ]
  to        = [azurerm_postgresql_flexible_server.id, azurerm_mssql_server.id]
  global    = true
  contained = true
}

link "in_cosmosdb_account" {
  reason = "Deleting an account deletes its databases and containers."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    azurerm_cosmosdb_cassandra_keyspace.account_name,
    azurerm_cosmosdb_gremlin_database.account_name,
    azurerm_cosmosdb_gremlin_graph.account_name,
    azurerm_cosmosdb_mongo_collection.account_name,
    azurerm_cosmosdb_mongo_database.account_name,
    azurerm_cosmosdb_sql_container.account_name,
    azurerm_cosmosdb_sql_database.account_name,
    azurerm_cosmosdb_sql_role_assignment.account_name,
    azurerm_cosmosdb_sql_role_definition.account_name,
    azurerm_cosmosdb_table.account_name,
  ]
  to        = azurerm_cosmosdb_account.name
  contained = true
}

link "in_cosmosdb_sql_database" {
  reason    = "Deleting a database deletes its containers."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = azurerm_cosmosdb_sql_container.database_name
  to        = azurerm_cosmosdb_sql_database.name
  where     = from.account_name == to.account_name
  contained = true
}

link "in_redis_cache" {
  reason    = "Deleting a cache deletes its firewall rules."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = azurerm_redis_firewall_rule.redis_cache_name
  to        = azurerm_redis_cache.name
  contained = true
}

link "in_storage_account" {
  reason = "Deleting a storage account deletes all that it holds."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    azurerm_storage_blob.storage_account_name,
    azurerm_storage_container.storage_account_name,
    azurerm_storage_queue.storage_account_name,
    azurerm_storage_share.storage_account_name,
    azurerm_storage_table.storage_account_name,
  ]
  to        = azurerm_storage_account.name
  contained = true
}

link "in_storage_container" {
  reason    = "Deleting a container deletes its blobs."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = azurerm_storage_blob.storage_container_name
  to        = azurerm_storage_container.name
  where     = from.storage_account_name == coalesce(to.storage_account_name, try(basename(to.storage_account_id), ""))
  contained = true
}

link "in_eventhub_namespace" {
  reason = "Deleting a namespace deletes its hubs, consumer groups and access rules."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    azurerm_eventhub.namespace_name,
    azurerm_eventhub_authorization_rule.namespace_name,
    azurerm_eventhub_consumer_group.namespace_name,
    azurerm_eventhub_namespace_authorization_rule.namespace_name,
  ]
  to        = azurerm_eventhub_namespace.name
  contained = true
}

link "in_eventhub" {
  reason    = "Deleting an event hub deletes its consumer groups and access rules."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = [azurerm_eventhub_authorization_rule.eventhub_name, azurerm_eventhub_consumer_group.eventhub_name]
  to        = azurerm_eventhub.name
  where     = from.namespace_name == to.namespace_name
  contained = true
}

link "in_api_management" {
  reason = "Deleting a service deletes its APIs and products."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    azurerm_api_management_api.api_management_name,
    azurerm_api_management_api_operation.api_management_name,
    azurerm_api_management_api_operation_policy.api_management_name,
    azurerm_api_management_api_policy.api_management_name,
    azurerm_api_management_backend.api_management_name,
    azurerm_api_management_logger.api_management_name,
    azurerm_api_management_named_value.api_management_name,
    azurerm_api_management_product.api_management_name,
    azurerm_api_management_product_api.api_management_name,
    azurerm_api_management_product_policy.api_management_name,
    azurerm_api_management_subscription.api_management_name,
  ]
  to        = azurerm_api_management.name
  contained = true
}

link "in_api" {
  reason = "Deleting an API deletes its operations and policies."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    azurerm_api_management_api_operation.api_name,
    azurerm_api_management_api_operation_policy.api_name,
    azurerm_api_management_api_policy.api_name,
    azurerm_api_management_product_api.api_name,
  ]
  to        = azurerm_api_management_api.name
  where     = from.api_management_name == to.api_management_name
  contained = true
}

link "in_dns_zone" {
  reason = "Deleting a zone deletes its records."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    azurerm_dns_a_record.zone_name,
    azurerm_dns_aaaa_record.zone_name,
    azurerm_dns_caa_record.zone_name,
    azurerm_dns_cname_record.zone_name,
    azurerm_dns_mx_record.zone_name,
    azurerm_dns_ns_record.zone_name,
    azurerm_dns_ptr_record.zone_name,
    azurerm_dns_srv_record.zone_name,
    azurerm_dns_txt_record.zone_name,
  ]
  to        = azurerm_dns_zone.name
  contained = true
}

link "in_private_dns_zone" {
  reason = "Deleting a zone deletes its records."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    azurerm_private_dns_a_record.zone_name,
    azurerm_private_dns_aaaa_record.zone_name,
    azurerm_private_dns_cname_record.zone_name,
    azurerm_private_dns_mx_record.zone_name,
    azurerm_private_dns_ptr_record.zone_name,
    azurerm_private_dns_srv_record.zone_name,
    azurerm_private_dns_txt_record.zone_name,
  ]
  to        = azurerm_private_dns_zone.name
  contained = true
}

link "in_virtual_network" {
  reason    = "Deleting a network deletes its subnets and peerings."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = [azurerm_subnet.virtual_network_name, azurerm_virtual_network_peering.virtual_network_name]
  to        = azurerm_virtual_network.name
  contained = true
}

link "in_network_security_group" {
  reason    = "Deleting a security group deletes its rules."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = azurerm_network_security_rule.network_security_group_name
  to        = azurerm_network_security_group.name
  contained = true
}

link "in_route_table" {
  reason    = "Deleting a route table deletes its routes."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = azurerm_route.route_table_name
  to        = azurerm_route_table.name
  contained = true
}

link "in_firewall" {
  reason = "Deleting a firewall deletes its rule collections."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    azurerm_firewall_application_rule_collection.azure_firewall_name,
    azurerm_firewall_nat_rule_collection.azure_firewall_name,
    azurerm_firewall_network_rule_collection.azure_firewall_name,
  ]
  to        = azurerm_firewall.name
  contained = true
}

# ---- What is in use ----

link "interface_public_ip" {
  reason = "A public IP address cannot be deleted while an interface has it."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/27539"
  from   = azurerm_network_interface.ip_configuration[*].public_ip_address_id
  to     = azurerm_public_ip.id
  global = true
  holds { release = ["update", "detach"] }
}

# These cannot be without an address, so they are never detached.
link "public_ip_users" {
  reason = "A public IP address cannot be deleted while it is assigned."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/27539"
  from = [
    azurerm_application_gateway.frontend_ip_configuration[*].public_ip_address_id,
    azurerm_lb.frontend_ip_configuration[*].public_ip_address_id,
    azurerm_bastion_host.ip_configuration[*].public_ip_address_id,
    azurerm_firewall.ip_configuration[*].public_ip_address_id,
    azurerm_virtual_network_gateway.ip_configuration[*].public_ip_address_id,
    azurerm_firewall.management_ip_configuration[*].public_ip_address_id,
    azurerm_api_management.public_ip_address_id,
    azurerm_nat_gateway_public_ip_association.public_ip_address_id,
    azurerm_route_server.public_ip_address_id,
    azurerm_virtual_hub_ip.public_ip_address_id,
    azurerm_kubernetes_cluster.network_profile[*].load_balancer_profile[*].outbound_ip_address_ids,
  ]
  to     = azurerm_public_ip.id
  global = true
  holds { release = ["update"] }
}

link "interface_subnet" {
  reason = "A subnet cannot be deleted while it has an interface."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/4784"
  from   = azurerm_network_interface.ip_configuration[*].subnet_id
  to     = azurerm_subnet.id
  global = true
  holds { release = ["update", "replace"] }
}

link "app_subnet" {
  reason = "A subnet cannot be deleted while an app is integrated with it."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/21901"
  from = [
    azurerm_linux_function_app.virtual_network_subnet_id,
    azurerm_linux_function_app_slot.virtual_network_subnet_id,
    azurerm_linux_web_app.virtual_network_subnet_id,
    azurerm_linux_web_app_slot.virtual_network_subnet_id,
    azurerm_windows_function_app.virtual_network_subnet_id,
    azurerm_windows_function_app_slot.virtual_network_subnet_id,
    azurerm_windows_web_app.virtual_network_subnet_id,
    azurerm_windows_web_app_slot.virtual_network_subnet_id,
    azurerm_function_app_flex_consumption.virtual_network_subnet_id,
    azurerm_logic_app_standard.virtual_network_subnet_id,
  ]
  to     = azurerm_subnet.id
  global = true
  holds { release = ["update", "detach"] }
}

link "subnet_users" {
  reason = "A subnet cannot be deleted while something is deployed in it."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/6818"
  from = [
    azurerm_linux_virtual_machine_scale_set.network_interface[*].ip_configuration[*].subnet_id,
    azurerm_windows_virtual_machine_scale_set.network_interface[*].ip_configuration[*].subnet_id,
    azurerm_orchestrated_virtual_machine_scale_set.network_interface[*].ip_configuration[*].subnet_id,
    azurerm_application_gateway.frontend_ip_configuration[*].subnet_id,
    azurerm_lb.frontend_ip_configuration[*].subnet_id,
    azurerm_application_gateway.gateway_ip_configuration[*].subnet_id,
    azurerm_bastion_host.ip_configuration[*].subnet_id,
    azurerm_firewall.ip_configuration[*].subnet_id,
    azurerm_virtual_network_gateway.ip_configuration[*].subnet_id,
    azurerm_app_service_environment_v3.subnet_id,
    azurerm_app_service_virtual_network_swift_connection.subnet_id,
    azurerm_mssql_managed_instance.subnet_id,
    azurerm_netapp_volume.subnet_id,
    azurerm_private_dns_resolver_outbound_endpoint.subnet_id,
    azurerm_private_endpoint.subnet_id,
    azurerm_redis_cache.subnet_id,
    azurerm_route_server.subnet_id,
    azurerm_mysql_flexible_server.delegated_subnet_id,
    azurerm_postgresql_flexible_server.delegated_subnet_id,
    azurerm_api_management.virtual_network_configuration[*].subnet_id,
    azurerm_container_app_environment.infrastructure_subnet_id,
    azurerm_container_group.subnet_ids,
    azurerm_kubernetes_cluster.default_node_pool[*].pod_subnet_id,
    azurerm_kubernetes_cluster.default_node_pool[*].vnet_subnet_id,
    azurerm_kubernetes_cluster_node_pool.pod_subnet_id,
    azurerm_kubernetes_cluster_node_pool.vnet_subnet_id,
    azurerm_private_dns_resolver_inbound_endpoint.ip_configurations[*].subnet_id,
    azurerm_private_link_service.nat_ip_configuration[*].subnet_id,
  ]
  to     = azurerm_subnet.id
  global = true
  holds { release = ["update"] }
}

# Never detached: traffic would pass unfiltered meanwhile.
link "network_security_group_users" {
  reason = "A security group cannot be deleted while a subnet or an interface has it."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/3653"
  from = [
    azurerm_linux_virtual_machine_scale_set.network_interface[*].network_security_group_id,
    azurerm_windows_virtual_machine_scale_set.network_interface[*].network_security_group_id,
    azurerm_orchestrated_virtual_machine_scale_set.network_interface[*].network_security_group_id,
    azurerm_virtual_network.subnet[*].security_group,
  ]
  to     = azurerm_network_security_group.id
  global = true
  holds { release = ["update"] }
}

link "associations" {
  reason = "What is associated with a subnet or an interface cannot be deleted."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/3653"
  from = [
    azurerm_network_interface_security_group_association.network_security_group_id,
    azurerm_subnet_network_security_group_association.network_security_group_id,
    azurerm_subnet_route_table_association.route_table_id,
    azurerm_subnet_nat_gateway_association.nat_gateway_id,
  ]
  to     = [azurerm_network_security_group.id, azurerm_route_table.id, azurerm_nat_gateway.id]
  global = true
  holds { release = ["update", "replace"] }
}

link "application_security_group_users" {
  reason = "An application security group cannot be deleted while a rule or an interface has it."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/3653"
  from = [
    azurerm_network_security_rule.source_application_security_group_ids,
    azurerm_network_security_rule.destination_application_security_group_ids,
    azurerm_network_security_group.security_rule[*].source_application_security_group_ids,
    azurerm_network_security_group.security_rule[*].destination_application_security_group_ids,
    azurerm_linux_virtual_machine_scale_set.network_interface[*].ip_configuration[*].application_security_group_ids,
    azurerm_windows_virtual_machine_scale_set.network_interface[*].ip_configuration[*].application_security_group_ids,
    azurerm_orchestrated_virtual_machine_scale_set.network_interface[*].ip_configuration[*].application_security_group_ids,
  ]
  to     = azurerm_application_security_group.id
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
}

link "interface_users" {
  reason = "An interface cannot be deleted while a machine has it."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/8105"
  from = [
    azurerm_linux_virtual_machine.network_interface_ids,
    azurerm_windows_virtual_machine.network_interface_ids,
    azurerm_virtual_machine.network_interface_ids,
  ]
  to     = azurerm_network_interface.id
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
}

link "load_balancer_parts" {
  reason = "A probe or a backend pool cannot be deleted while a rule or a scale set has it."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/27539"
  from = [
    azurerm_lb_rule.probe_id,
    azurerm_lb_rule.backend_address_pool_ids,
    azurerm_lb_outbound_rule.backend_address_pool_id,
    azurerm_linux_virtual_machine_scale_set.health_probe_id,
    azurerm_windows_virtual_machine_scale_set.health_probe_id,
    azurerm_linux_virtual_machine_scale_set.network_interface[*].ip_configuration[*].load_balancer_backend_address_pool_ids,
    azurerm_windows_virtual_machine_scale_set.network_interface[*].ip_configuration[*].load_balancer_backend_address_pool_ids,
    azurerm_orchestrated_virtual_machine_scale_set.network_interface[*].ip_configuration[*].load_balancer_backend_address_pool_ids,
  ]
  to     = [azurerm_lb_probe.id, azurerm_lb_backend_address_pool.id]
  global = true
  holds { release = ["update", "detach"] }
}

link "firewall_policy_users" {
  reason = "A firewall policy cannot be deleted while it is in use."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/14572"
  from = [
    azurerm_application_gateway.firewall_policy_id,
    azurerm_application_gateway.http_listener[*].firewall_policy_id,
    azurerm_application_gateway.url_path_map[*].path_rule[*].firewall_policy_id,
    azurerm_firewall.firewall_policy_id,
  ]
  to     = [azurerm_web_application_firewall_policy.id, azurerm_firewall_policy.id]
  global = true
  holds { release = ["update"] }
}

# An app keeps its deployed files, so it is never replaced.
link "service_plan_users" {
  reason = "A service plan cannot be deleted while it has apps."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/23182"
  from = [
    azurerm_linux_function_app.service_plan_id,
    azurerm_linux_function_app_slot.service_plan_id,
    azurerm_linux_web_app.service_plan_id,
    azurerm_linux_web_app_slot.service_plan_id,
    azurerm_windows_function_app.service_plan_id,
    azurerm_windows_function_app_slot.service_plan_id,
    azurerm_windows_web_app.service_plan_id,
    azurerm_windows_web_app_slot.service_plan_id,
    azurerm_function_app_flex_consumption.service_plan_id,
    azurerm_app_service.app_service_plan_id,
    azurerm_function_app.app_service_plan_id,
    azurerm_logic_app_standard.app_service_plan_id,
  ]
  to     = [azurerm_app_service_plan.id, azurerm_service_plan.id]
  global = true
  holds { release = ["update"] }
}

link "elastic_pool_users" {
  reason = "An elastic pool cannot be deleted while it has databases."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/23182"
  from   = azurerm_mssql_database.elastic_pool_id
  to     = azurerm_mssql_elasticpool.id
  global = true
  holds { release = ["update"] }
}

link "private_dns_zone_links" {
  reason = "A private zone cannot be deleted while it is linked to a network."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/3653"
  from   = azurerm_private_dns_zone_virtual_network_link.private_dns_zone_name
  to     = azurerm_private_dns_zone.name
  holds { release = ["replace"] }
}

settle "network_released" {
  reason   = "Azure frees an address, a subnet or an interface a little after its user has gone."
  source   = "https://github.com/hashicorp/terraform-provider-azurerm/issues/688"
  type     = [azurerm_network_interface, azurerm_network_security_group, azurerm_public_ip, azurerm_subnet]
  action   = "delete"
  on_error = "PublicIPAddressCannotBeDeleted|InUse(Subnet|NetworkSecurityGroup)CannotBeDeleted|NicReservedForAnotherVm"
  timeout  = "5m"
}

# ---- Names and numbers ----

claim "public_ip_name" {
  reason = "The name is unique in a resource group."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/27539"
  type   = azurerm_public_ip
  key    = [lower(self.name)]
}

claim "network_interface_name" {
  reason = "The name is unique in a resource group."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/8105"
  type   = azurerm_network_interface
  key    = [lower(self.name)]
}

claim "network_security_group_name" {
  reason = "The name is unique in a resource group."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/3653"
  type   = azurerm_network_security_group
  key    = [lower(self.name)]
}

claim "application_security_group_name" {
  reason = "The name is unique in a resource group."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/3653"
  type   = azurerm_application_security_group
  key    = [lower(self.name)]
}

claim "route_table_name" {
  reason = "The name is unique in a resource group."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/3653"
  type   = azurerm_route_table
  key    = [lower(self.name)]
}

claim "nat_gateway_name" {
  reason = "The name is unique in a resource group."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/3653"
  type   = azurerm_nat_gateway
  key    = [lower(self.name)]
}

claim "firewall_policy_name" {
  reason = "The name is unique in a resource group."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/29114"
  type   = azurerm_firewall_policy
  key    = [lower(self.name)]
}

claim "web_application_firewall_policy_name" {
  reason = "The name is unique in a resource group."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/14572"
  type   = azurerm_web_application_firewall_policy
  key    = [lower(self.name)]
}

claim "service_plan_name" {
  reason = "The name is unique in a resource group."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/19533"
  type   = azurerm_service_plan
  key    = [lower(self.name)]
}

claim "public_ip_label" {
  reason = "A domain name label is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/27539"
  type   = azurerm_public_ip
  key    = [self.location, self.domain_name_label]
  where  = try(coalesce(self.domain_name_label_scope), "") == ""
  global = true
}

claim "interface_address" {
  reason = "An address in a subnet belongs to one interface."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/8105"
  type   = azurerm_network_interface
  keys   = [for ip in self.ip_configuration : [ip.subnet_id, ip.private_ip_address] if ip.private_ip_address_allocation == "Static"]
  global = true
}

claim "interface_of_public_ip" {
  reason = "A public IP address belongs to one interface."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/6112"
  type   = azurerm_network_interface
  keys   = [for ip in self.ip_configuration : [ip.public_ip_address_id]]
  global = true
}

claim "subnet_name" {
  reason = "Subnet names are unique in a network."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/4784"
  type   = azurerm_subnet
  key    = [self.virtual_network_name, lower(self.name)]
}

# Eight addresses stand for a range, so an overlap with a subnet up to eight times smaller is seen.
claim "subnet_range" {
  reason = "The subnets of a network cannot overlap."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/11211"
  type   = azurerm_subnet
  keys = [
    for pair in setproduct(self.address_prefixes, range(8)) :
    [self.virtual_network_name, cidrhost(cidrsubnet(pair[0], 3, pair[1]), 0)]
  ]
}

claim "lb_probe_name" {
  reason = "The name is unique in a load balancer."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/27539"
  type   = azurerm_lb_probe
  key    = [self.loadbalancer_id, self.name]
  global = true
}

claim "lb_backend_address_pool_name" {
  reason = "The name is unique in a load balancer."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/27539"
  type   = azurerm_lb_backend_address_pool
  key    = [self.loadbalancer_id, self.name]
  global = true
}

claim "security_rule_priority" {
  reason = "A security group has one rule with a priority in each direction."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = azurerm_network_security_rule
  key    = [self.network_security_group_name, self.direction, self.priority]
  spare { priority = range(max(100, self.priority - 500), min(4097, self.priority + 500)) }
}

claim "rule_collection_group_priority" {
  reason = "A firewall policy has one rule collection group with a priority."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = azurerm_firewall_policy_rule_collection_group
  key    = [self.firewall_policy_id, self.priority]
  global = true
  spare { priority = range(max(100, self.priority - 500), min(65001, self.priority + 500)) }
}

claim "application_rule_collection_priority" {
  reason = "A firewall has one rule collection of a kind with a priority."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = azurerm_firewall_application_rule_collection
  key    = [self.azure_firewall_name, self.priority]
  spare { priority = range(max(100, self.priority - 500), min(65001, self.priority + 500)) }
}

claim "nat_rule_collection_priority" {
  reason = "A firewall has one rule collection of a kind with a priority."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = azurerm_firewall_nat_rule_collection
  key    = [self.azure_firewall_name, self.priority]
  spare { priority = range(max(100, self.priority - 500), min(65001, self.priority + 500)) }
}

claim "network_rule_collection_priority" {
  reason = "A firewall has one rule collection of a kind with a priority."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = azurerm_firewall_network_rule_collection
  key    = [self.azure_firewall_name, self.priority]
  spare { priority = range(max(100, self.priority - 500), min(65001, self.priority + 500)) }
}

claim "endpoint_priority" {
  reason = "A Traffic Manager profile has one endpoint with a priority."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type = [
    azurerm_traffic_manager_azure_endpoint,
    azurerm_traffic_manager_external_endpoint,
    azurerm_traffic_manager_nested_endpoint,
  ]
  key    = [self.profile_id, self.priority]
  global = true
  spare { priority = range(max(1, self.priority - 500), min(1001, self.priority + 500)) }
}

claim "route_prefix" {
  reason = "A route table has one route for a prefix."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = azurerm_route
  key    = [self.route_table_name, self.address_prefix]
}

claim "data_disk_lun" {
  reason = "A machine has one disk at a LUN."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = azurerm_virtual_machine_data_disk_attachment
  key    = [self.virtual_machine_id, self.lun]
  global = true
}

claim "role_assignment" {
  reason = "A principal has a role once at a scope."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = azurerm_role_assignment
  keys   = [for role in [self.role_definition_name, self.role_definition_id] : [self.scope, self.principal_id, role]]
  global = true
  refuse = false
}

claim "key_vault_access_policy" {
  reason = "A vault has one access policy for a principal."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = azurerm_key_vault_access_policy
  key    = [self.key_vault_id, coalesce(self.application_id, "-"), self.object_id]
  global = true
}

# ---- One at a time ----

claim "one_change_per_network" {
  reason = "A network takes one operation at a time, and a peering counts against both ends."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/2605"
  type   = azurerm_subnet
  key    = [lower(self.resource_group_name), lower(self.virtual_network_name)]
  global = true
  during = "operation"
}

claim "one_change_per_network" {
  reason = "A network takes one operation at a time, and a peering counts against both ends."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/2605"
  type   = azurerm_virtual_network
  key    = [lower(self.resource_group_name), lower(self.name)]
  global = true
  during = "operation"
}

locals {
  network_in_id = "/resourcegroups/([^/]+)/providers/microsoft.network/virtualnetworks/([^/]+)"
}

claim "one_change_per_network" {
  reason = "A network takes one operation at a time, and a peering counts against both ends."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/2605"
  type   = azurerm_virtual_network_peering
  keys = [
    [lower(self.resource_group_name), lower(self.virtual_network_name)],
    try(regex(local.network_in_id, lower(self.remote_virtual_network_id)), []),
  ]
  global = true
  during = "operation"
}

claim "one_change_per_network" {
  reason = "A network takes one operation at a time, and a peering counts against both ends."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/2605"
  type = [
    azurerm_subnet_nat_gateway_association,
    azurerm_subnet_network_security_group_association,
    azurerm_subnet_route_table_association,
  ]
  keys   = [regex(local.network_in_id, lower(self.subnet_id))]
  global = true
  during = "operation"
}

settle "network_busy" {
  reason = "A network whose id the plan did not know may be busy with another step."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/2605"
  type = [
    azurerm_subnet,
    azurerm_subnet_nat_gateway_association,
    azurerm_subnet_network_security_group_association,
    azurerm_subnet_route_table_association,
    azurerm_network_interface,
    azurerm_private_endpoint,
    azurerm_virtual_hub_connection,
    azurerm_virtual_network_peering,
  ]
  action   = ["create", "update", "delete"]
  on_error = "ReferencedResourceNotProvisioned|AnotherOperationInProgress"
  timeout  = "10m"
}
