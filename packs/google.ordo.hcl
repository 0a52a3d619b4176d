# Google Cloud: hashicorp/google and google-beta. See docs/packs.md.
#
# Names match within a project. Ids and self links are unique everywhere, so links by them are global.
# An object whose deletion_policy is ABANDON is not really deleted: it cannot be held, and takes nothing with it.
scope = [self.project]

# ---- What is in use ----

link "backend_groups" {
  reason = "A group cannot be deleted while it is a backend."
  source = "https://github.com/hashicorp/terraform/issues/25010"
  from = [
    google_compute_region_backend_service.backend[*].group,
    google_compute_backend_service.backend[*].group,
  ]
  to = [
    google_compute_instance_group.id,
    google_compute_instance_group.self_link,
    google_compute_network_endpoint_group.id,
    google_compute_network_endpoint_group.self_link,
    google_compute_region_network_endpoint_group.id,
    google_compute_region_network_endpoint_group.self_link,
    google_compute_global_network_endpoint_group.id,
    google_compute_global_network_endpoint_group.self_link,
    google_compute_region_instance_group_manager.instance_group,
    google_compute_instance_group_manager.instance_group,
  ]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["update", "detach"] }
}

link "instance_template_users" {
  reason = "A template cannot be deleted while a managed group has it."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  from = [
    google_compute_region_instance_group_manager.version[*].instance_template,
    google_compute_instance_group_manager.version[*].instance_template,
  ]
  to = [
    google_compute_region_instance_template.id,
    google_compute_region_instance_template.self_link,
    google_compute_instance_template.id,
    google_compute_instance_template.self_link,
    google_compute_instance_template.self_link_unique,
  ]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["update"] }
}

link "autoscalers" {
  reason = "A managed group cannot be deleted while it has an autoscaler."
  source = "https://github.com/terraform-google-modules/terraform-google-vm/issues/45"
  from   = [google_compute_region_autoscaler.target, google_compute_autoscaler.target]
  to = [
    google_compute_region_instance_group_manager.id,
    google_compute_region_instance_group_manager.self_link,
    google_compute_instance_group_manager.id,
    google_compute_instance_group_manager.self_link,
  ]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["replace"] }
}

link "health_check_users" {
  reason = "A health check cannot be deleted while a backend service has it."
  source = "https://github.com/terraform-google-modules/terraform-google-vm/issues/45"
  from   = [google_compute_region_backend_service.health_checks, google_compute_backend_service.health_checks]
  to = [
    google_compute_health_check.id,
    google_compute_health_check.self_link,
    google_compute_region_health_check.id,
    google_compute_region_health_check.self_link,
    google_compute_http_health_check.id,
    google_compute_http_health_check.self_link,
    google_compute_https_health_check.id,
    google_compute_https_health_check.self_link,
  ]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["update"] }
}

link "optional_health_checks" {
  reason = "A health check cannot be deleted while a group or a pool has it."
  source = "https://github.com/terraform-google-modules/terraform-google-vm/issues/45"
  from = [
    google_compute_region_instance_group_manager.auto_healing_policies[*].health_check,
    google_compute_instance_group_manager.auto_healing_policies[*].health_check,
    google_compute_target_pool.health_checks,
  ]
  to = [
    google_compute_health_check.id,
    google_compute_health_check.self_link,
    google_compute_region_health_check.id,
    google_compute_region_health_check.self_link,
    google_compute_http_health_check.id,
    google_compute_http_health_check.self_link,
    google_compute_https_health_check.id,
    google_compute_https_health_check.self_link,
  ]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["update", "detach"] }
}

link "backend_users" {
  reason = "A backend cannot be deleted while a URL map, a proxy or a forwarding rule has it."
  source = "https://github.com/terraform-google-modules/terraform-google-lb-http/issues/159"
  from = [
    google_compute_region_url_map.default_service,
    google_compute_region_url_map.default_route_action[*].weighted_backend_services[*].backend_service,
    google_compute_url_map.default_service,
    google_compute_url_map.default_route_action[*].weighted_backend_services[*].backend_service,
    google_compute_region_url_map.path_matcher[*].default_service,
    google_compute_region_url_map.path_matcher[*].default_route_action[*].weighted_backend_services[*].backend_service,
    google_compute_region_url_map.path_matcher[*].path_rule[*].service,
    google_compute_region_url_map.path_matcher[*].path_rule[*].route_action[*].weighted_backend_services[*].backend_service,
    google_compute_region_url_map.path_matcher[*].route_rules[*].service,
    google_compute_region_url_map.path_matcher[*].route_rules[*].route_action[*].weighted_backend_services[*].backend_service,
    google_compute_url_map.path_matcher[*].default_service,
    google_compute_url_map.path_matcher[*].default_route_action[*].weighted_backend_services[*].backend_service,
    google_compute_url_map.path_matcher[*].path_rule[*].service,
    google_compute_url_map.path_matcher[*].path_rule[*].route_action[*].weighted_backend_services[*].backend_service,
    google_compute_url_map.path_matcher[*].route_rules[*].service,
    google_compute_url_map.path_matcher[*].route_rules[*].route_action[*].weighted_backend_services[*].backend_service,
    google_compute_forwarding_rule.backend_service,
    google_compute_region_target_tcp_proxy.backend_service,
    google_compute_target_ssl_proxy.backend_service,
    google_compute_target_tcp_proxy.backend_service,
  ]
  to = [
    google_compute_backend_bucket.id,
    google_compute_backend_bucket.self_link,
    google_compute_backend_service.id,
    google_compute_backend_service.self_link,
    google_compute_region_backend_service.id,
    google_compute_region_backend_service.self_link,
  ]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["update"] }
}

link "url_map_users" {
  reason = "A URL map cannot be deleted while a proxy has it."
  source = "https://github.com/terraform-google-modules/terraform-google-lb-http/issues/159"
  from = [
    google_compute_region_target_http_proxy.url_map,
    google_compute_region_target_https_proxy.url_map,
    google_compute_target_http_proxy.url_map,
    google_compute_target_https_proxy.url_map,
    google_compute_target_grpc_proxy.url_map,
  ]
  to = [
    google_compute_region_url_map.id,
    google_compute_region_url_map.self_link,
    google_compute_url_map.id,
    google_compute_url_map.self_link,
  ]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["update"] }
}

# A forwarding rule is never replaced: it could lose its address.
link "forwarding_targets" {
  reason = "A proxy or a pool cannot be deleted while a forwarding rule has it."
  source = "https://github.com/terraform-google-modules/terraform-google-lb-http/issues/159"
  from   = [google_compute_global_forwarding_rule.target, google_compute_forwarding_rule.target]
  to = [
    google_compute_region_target_http_proxy.id,
    google_compute_region_target_http_proxy.self_link,
    google_compute_region_target_https_proxy.id,
    google_compute_region_target_https_proxy.self_link,
    google_compute_region_target_tcp_proxy.id,
    google_compute_region_target_tcp_proxy.self_link,
    google_compute_target_http_proxy.id,
    google_compute_target_http_proxy.self_link,
    google_compute_target_https_proxy.id,
    google_compute_target_https_proxy.self_link,
    google_compute_target_tcp_proxy.id,
    google_compute_target_tcp_proxy.self_link,
    google_compute_target_ssl_proxy.id,
    google_compute_target_ssl_proxy.self_link,
    google_compute_target_grpc_proxy.id,
    google_compute_target_grpc_proxy.self_link,
    google_compute_target_pool.id,
    google_compute_target_pool.self_link,
  ]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["update"] }
}

link "certificate_users" {
  reason = "A certificate cannot be deleted while a proxy serves it."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6147"
  from = [
    google_compute_region_target_https_proxy.ssl_certificates,
    google_compute_target_https_proxy.ssl_certificates,
    google_compute_target_ssl_proxy.ssl_certificates,
  ]
  to = [
    google_compute_managed_ssl_certificate.id,
    google_compute_managed_ssl_certificate.self_link,
    google_compute_region_ssl_certificate.id,
    google_compute_region_ssl_certificate.self_link,
    google_compute_ssl_certificate.id,
    google_compute_ssl_certificate.self_link,
  ]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
}

link "managed_certificate_users" {
  reason = "A certificate cannot be deleted while a map entry has it."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6147"
  from   = google_certificate_manager_certificate_map_entry.certificates
  to     = google_certificate_manager_certificate.id
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
}

# Never detached: traffic would pass without the policy meanwhile.
link "policy_users" {
  reason = "A security or SSL policy cannot be deleted while it is attached."
  source = "https://github.com/terraform-google-modules/terraform-google-lb-http/issues/159"
  from = [
    google_compute_region_backend_service.security_policy,
    google_compute_backend_service.security_policy,
    google_compute_backend_bucket.edge_security_policy,
    google_compute_backend_service.edge_security_policy,
    google_compute_region_target_https_proxy.ssl_policy,
    google_compute_target_https_proxy.ssl_policy,
    google_compute_target_ssl_proxy.ssl_policy,
  ]
  to = [
    google_compute_region_security_policy.id,
    google_compute_region_security_policy.self_link,
    google_compute_region_ssl_policy.id,
    google_compute_region_ssl_policy.self_link,
    google_compute_security_policy.id,
    google_compute_security_policy.self_link,
    google_compute_ssl_policy.id,
    google_compute_ssl_policy.self_link,
  ]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["update"] }
}

link "nat_addresses" {
  reason = "An address cannot be released while Cloud NAT has it."
  source = "https://github.com/hashicorp/terraform/issues/25010"
  from   = google_compute_router_nat.nat_ips
  to     = [google_compute_address.id, google_compute_address.self_link]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds {
    release = ["update", "detach"]
    keep    = 1
  }
}

link "instance_addresses" {
  reason = "An address cannot be released while an instance has it."
  source = "https://github.com/hashicorp/terraform/issues/25010"
  from   = google_compute_instance.network_interface[*].access_config[*].nat_ip
  to     = google_compute_address.address
  where  = to.address_type == "EXTERNAL" && try(to.deletion_policy, "") != "ABANDON"
  holds { release = ["update"] }
}

# No claim says that two subnetworks can exist together, since their secondary ranges may overlap.
link "subnetwork_users" {
  reason = "A subnetwork cannot be deleted while something has an address in it."
  source = "https://github.com/hashicorp/terraform/issues/25010"
  from = [
    google_compute_instance.network_interface[*].subnetwork,
    google_compute_instance_from_template.network_interface[*].subnetwork,
    google_compute_address.subnetwork,
    google_compute_forwarding_rule.subnetwork,
    google_container_cluster.subnetwork,
  ]
  to     = [google_compute_subnetwork.id, google_compute_subnetwork.self_link]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["update"] }
}

link "network_users" {
  reason = "A network cannot be deleted while it has subnetworks, firewall rules, routes or routers."
  source = "https://github.com/hashicorp/terraform/issues/25010"
  from = [
    google_compute_firewall.network,
    google_compute_route.network,
    google_compute_router.network,
    google_compute_subnetwork.network,
  ]
  to     = [google_compute_network.id, google_compute_network.self_link]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["replace"] }
}

link "instance_schedules" {
  reason = "A resource policy cannot be deleted while an instance has it."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/9435"
  from   = google_compute_instance.resource_policies
  to     = [google_compute_resource_policy.id, google_compute_resource_policy.self_link]
  where  = try(to.deletion_policy, "") != "ABANDON"
  global = true
  holds { release = ["update", "detach"] }
}

link "disk_schedules" {
  reason = "A resource policy cannot be deleted while a disk has it."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/9435"
  from   = google_compute_disk_resource_policy_attachment.name
  to     = google_compute_resource_policy.name
  where  = startswith(from.zone, "${basename(to.region)}-") && try(to.deletion_policy, "") != "ABANDON"
  holds { release = ["replace"] }
}

# ---- Names and numbers ----

claim "instance_template_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_instance_template
  key    = [self.project, self.name]
  global = true
}

claim "region_instance_template_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_region_instance_template
  key    = [self.project, self.region, self.name]
  global = true
}

claim "instance_group_name" {
  reason = "The name is unique in a zone."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_instance_group
  key    = [self.project, self.zone, self.name]
  global = true
}

claim "instance_group_manager_name" {
  reason = "The name is unique in a zone."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_instance_group_manager
  key    = [self.project, self.zone, self.name]
  global = true
}

claim "region_instance_group_manager_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_region_instance_group_manager
  key    = [self.project, self.region, self.name]
  global = true
}

claim "network_endpoint_group_name" {
  reason = "The name is unique in a zone."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_network_endpoint_group
  key    = [self.project, self.zone, self.name]
  global = true
}

claim "region_network_endpoint_group_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_region_network_endpoint_group
  key    = [self.project, self.region, self.name]
  global = true
}

claim "global_network_endpoint_group_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_global_network_endpoint_group
  key    = [self.project, self.name]
  global = true
}

claim "health_check_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_health_check
  key    = [self.project, self.name]
  global = true
}

claim "region_health_check_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_region_health_check
  key    = [self.project, self.region, self.name]
  global = true
}

claim "http_health_check_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_http_health_check
  key    = [self.project, self.name]
  global = true
}

claim "https_health_check_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_https_health_check
  key    = [self.project, self.name]
  global = true
}

claim "backend_service_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_backend_service
  key    = [self.project, self.name]
  global = true
}

claim "region_backend_service_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_region_backend_service
  key    = [self.project, self.region, self.name]
  global = true
}

claim "backend_bucket_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_backend_bucket
  key    = [self.project, self.name]
  global = true
}

claim "url_map_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_url_map
  key    = [self.project, self.name]
  global = true
}

claim "region_url_map_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_region_url_map
  key    = [self.project, self.region, self.name]
  global = true
}

claim "target_http_proxy_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_target_http_proxy
  key    = [self.project, self.name]
  global = true
}

claim "target_https_proxy_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_target_https_proxy
  key    = [self.project, self.name]
  global = true
}

claim "target_tcp_proxy_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_target_tcp_proxy
  key    = [self.project, self.name]
  global = true
}

claim "target_ssl_proxy_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_target_ssl_proxy
  key    = [self.project, self.name]
  global = true
}

claim "region_target_http_proxy_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_region_target_http_proxy
  key    = [self.project, self.region, self.name]
  global = true
}

claim "region_target_https_proxy_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_region_target_https_proxy
  key    = [self.project, self.region, self.name]
  global = true
}

claim "target_pool_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_target_pool
  key    = [self.project, self.region, self.name]
  global = true
}

claim "ssl_certificate_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6147"
  type   = [google_compute_managed_ssl_certificate, google_compute_ssl_certificate]
  key    = [self.project, self.name]
  global = true
}

claim "region_ssl_certificate_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6147"
  type   = google_compute_region_ssl_certificate
  key    = [self.project, self.region, self.name]
  global = true
}

claim "ssl_policy_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_ssl_policy
  key    = [self.project, self.name]
  global = true
}

claim "security_policy_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_security_policy
  key    = [self.project, self.name]
  global = true
}

claim "region_security_policy_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_region_security_policy
  key    = [self.project, self.region, self.name]
  global = true
}

claim "resource_policy_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_resource_policy
  key    = [self.project, self.region, self.name]
  global = true
}

claim "address_name" {
  reason = "The name is unique in a region."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_address
  key    = [self.project, self.region, self.name]
  global = true
}

claim "firewall_name" {
  reason = "The name is unique in a project."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6277"
  type   = google_compute_firewall
  key    = [self.project, self.name]
  global = true
}

claim "managed_certificate_name" {
  reason = "The name is unique in a location."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6147"
  type   = google_certificate_manager_certificate
  key    = [self.project, self.location, self.name]
  global = true
}

claim "instance_in_group" {
  reason = "An instance can be in one load-balanced group."
  source = "https://github.com/hashicorp/terraform/issues/25010"
  type   = google_compute_instance_group
  keys   = [for instance in self.instances : [instance]]
  global = true
  refuse = false
}

claim "security_rule_priority" {
  reason = "A security policy has one rule with a priority."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = google_compute_security_policy_rule
  key    = [self.security_policy, self.priority]
  refuse = false
}

claim "firewall_rule_priority" {
  reason = "A firewall policy has one rule with a priority."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = google_compute_firewall_policy_rule
  key    = [self.firewall_policy, self.priority]
}

claim "network_firewall_rule_priority" {
  reason = "A firewall policy has one rule with a priority."
  source = "https://github.com/hashicorp/terraform-provider-azurerm/issues/293"
  type   = google_compute_network_firewall_policy_rule
  key    = [self.firewall_policy, self.priority]
}

claim "dns_record" {
  reason = "A zone has one record set of a name and type."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/12198"
  type   = google_dns_record_set
  key    = [self.managed_zone, self.type, self.name]
  refuse = false
}

claim "project_member" {
  reason = "Granting twice is one grant, so revoking last would undo both."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = google_project_iam_member
  key    = [self.role, self.member]
  where  = length(self.condition) == 0
  refuse = false
}

# ---- Cloud SQL ----

locals {
  # As in db-custom-4-15360, db-n1-standard-4 and db-perf-optimized-N-4.
  cores  = "^db-(?:custom|n1-[a-z]+|perf-optimized-N)-(\\d+)"
  memory = "^db-custom-\\d+-(\\d+)"
  mysql  = "^MYSQL_(\\d)_(\\d)"
}

# The invariants only order: Cloud SQL allows some replicas to be smaller than their primary.
link "sql_replica" {
  reason = "Replicas grow before their primary, and are deleted before it."
  source = "https://github.com/terraform-google-modules/terraform-google-sql-db/issues/210"
  from   = google_sql_database_instance.master_instance_name
  to = [
    google_sql_database_instance.name,
    "${google_sql_database_instance.project}:${google_sql_database_instance.name}",
  ]
  where = try(to.deletion_policy, "") != "ABANDON"
  holds { release = [] }
  invariant {
    condition     = try(regex(local.cores, from.settings[0].tier)[0] >= regex(local.cores, to.settings[0].tier)[0], true)
    error_message = "A replica needs at least its primary's CPUs."
    refuse        = false
  }
  invariant {
    condition     = try(regex(local.memory, from.settings[0].tier)[0] >= regex(local.memory, to.settings[0].tier)[0], true)
    error_message = "A replica needs at least its primary's memory."
    refuse        = false
  }
  invariant {
    condition     = try(join("", regex(local.mysql, from.database_version)) >= join("", regex(local.mysql, to.database_version)), true)
    error_message = "A MySQL replica is upgraded before its primary."
    refuse        = false
  }
}

link "in_sql_instance" {
  reason    = "Deleting an instance deletes its databases, users and certificates."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = [google_sql_database.instance, google_sql_ssl_cert.instance, google_sql_user.instance]
  to        = [google_sql_database_instance.name, google_sql_database_instance.id]
  where     = try(to.deletion_policy, "") != "ABANDON" && try(from.deletion_policy, "") != "PREVENT"
  contained = true
}

claim "one_change_per_sql_instance" {
  reason = "An instance takes one operation at a time, and making a replica is one."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/4370"
  type   = google_sql_database_instance
  keys   = [[self.name], [self.master_instance_name]]
  scope  = []
  during = "operation"
}

claim "one_change_per_sql_instance" {
  reason = "An instance takes one operation at a time, and making a replica is one."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/4370"
  type   = [google_sql_database, google_sql_ssl_cert, google_sql_user]
  key    = [self.instance]
  scope  = []
  during = "operation"
}

settle "sql_instance_busy" {
  reason   = "An instance may be busy with an operation of its own."
  source   = "https://github.com/hashicorp/terraform-provider-google/issues/1558"
  type     = [google_sql_database, google_sql_database_instance, google_sql_ssl_cert, google_sql_user]
  action   = ["create", "update", "delete"]
  on_error = "operationInProgress"
  timeout  = "10m"
}

# ---- What goes with its parent ----

link "in_bucket" {
  reason = "Deleting a bucket deletes its access rules and notifications."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_storage_bucket_access_control.bucket,
    google_storage_bucket_acl.bucket,
    google_storage_bucket_iam_binding.bucket,
    google_storage_bucket_iam_member.bucket,
    google_storage_bucket_iam_policy.bucket,
    google_storage_default_object_access_control.bucket,
    google_storage_default_object_acl.bucket,
    google_storage_notification.bucket,
  ]
  to        = [google_storage_bucket.name, google_storage_bucket.id, "b/${google_storage_bucket.name}"]
  where     = try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "objects_in_bucket" {
  reason = "With force_destroy, deleting a bucket deletes its objects."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from   = google_storage_bucket_object.bucket
  to     = [google_storage_bucket.name, google_storage_bucket.id]
  where = (
    to.force_destroy == true &&
    try(to.deletion_policy, "") != "ABANDON" &&
    try(from.deletion_policy, "") != "PREVENT"
  )
  contained = true
}

link "iam_of_pubsub_topic" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_pubsub_topic_iam_binding.topic,
    google_pubsub_topic_iam_member.topic,
    google_pubsub_topic_iam_policy.topic,
  ]
  to        = [google_pubsub_topic.name, google_pubsub_topic.id]
  where     = try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_pubsub_subscription" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_pubsub_subscription_iam_binding.subscription,
    google_pubsub_subscription_iam_member.subscription,
    google_pubsub_subscription_iam_policy.subscription,
  ]
  to        = [google_pubsub_subscription.name, google_pubsub_subscription.id]
  where     = try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_secret_manager_secret" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_secret_manager_secret_iam_binding.secret_id,
    google_secret_manager_secret_iam_member.secret_id,
    google_secret_manager_secret_iam_policy.secret_id,
  ]
  to = [
    google_secret_manager_secret.secret_id,
    google_secret_manager_secret.id,
    google_secret_manager_secret.name,
  ]
  where     = try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_bigquery_dataset" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_bigquery_dataset_iam_binding.dataset_id,
    google_bigquery_dataset_iam_member.dataset_id,
    google_bigquery_dataset_iam_policy.dataset_id,
  ]
  to        = google_bigquery_dataset.dataset_id
  where     = try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_bigquery_table" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_bigquery_table_iam_binding.table_id,
    google_bigquery_table_iam_member.table_id,
    google_bigquery_table_iam_policy.table_id,
  ]
  to        = [google_bigquery_table.table_id, google_bigquery_table.id]
  where     = from.dataset_id == to.dataset_id && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_artifact_registry_repository" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_artifact_registry_repository_iam_binding.repository,
    google_artifact_registry_repository_iam_member.repository,
    google_artifact_registry_repository_iam_policy.repository,
  ]
  to = [
    google_artifact_registry_repository.repository_id,
    google_artifact_registry_repository.name,
    google_artifact_registry_repository.id,
  ]
  where     = from.location == to.location && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_cloud_run_service" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_cloud_run_service_iam_binding.service,
    google_cloud_run_service_iam_member.service,
    google_cloud_run_service_iam_policy.service,
  ]
  to        = [google_cloud_run_service.name, google_cloud_run_service.id]
  where     = from.location == to.location && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_cloud_run_v2_service" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_cloud_run_v2_service_iam_binding.name,
    google_cloud_run_v2_service_iam_member.name,
    google_cloud_run_v2_service_iam_policy.name,
  ]
  to        = [google_cloud_run_v2_service.name, google_cloud_run_v2_service.id]
  where     = from.location == to.location && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_cloud_run_v2_job" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_cloud_run_v2_job_iam_binding.name,
    google_cloud_run_v2_job_iam_member.name,
    google_cloud_run_v2_job_iam_policy.name,
  ]
  to        = [google_cloud_run_v2_job.name, google_cloud_run_v2_job.id]
  where     = from.location == to.location && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_cloudfunctions_function" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_cloudfunctions_function_iam_binding.cloud_function,
    google_cloudfunctions_function_iam_member.cloud_function,
    google_cloudfunctions_function_iam_policy.cloud_function,
  ]
  to        = [google_cloudfunctions_function.name, google_cloudfunctions_function.id]
  where     = from.region == to.region && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_cloudfunctions2_function" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_cloudfunctions2_function_iam_binding.cloud_function,
    google_cloudfunctions2_function_iam_member.cloud_function,
    google_cloudfunctions2_function_iam_policy.cloud_function,
  ]
  to        = [google_cloudfunctions2_function.name, google_cloudfunctions2_function.id]
  where     = from.location == to.location && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_cloud_tasks_queue" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_cloud_tasks_queue_iam_binding.name,
    google_cloud_tasks_queue_iam_member.name,
    google_cloud_tasks_queue_iam_policy.name,
  ]
  to        = [google_cloud_tasks_queue.name, google_cloud_tasks_queue.id]
  where     = from.location == to.location && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_compute_instance" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_compute_instance_iam_binding.instance_name,
    google_compute_instance_iam_member.instance_name,
    google_compute_instance_iam_policy.instance_name,
  ]
  to        = [google_compute_instance.name, google_compute_instance.id]
  where     = from.zone == to.zone && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_compute_subnetwork" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_compute_subnetwork_iam_binding.subnetwork,
    google_compute_subnetwork_iam_member.subnetwork,
    google_compute_subnetwork_iam_policy.subnetwork,
  ]
  to        = [google_compute_subnetwork.name, google_compute_subnetwork.id]
  where     = from.region == to.region && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_spanner_database" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_spanner_database_iam_binding.database,
    google_spanner_database_iam_member.database,
    google_spanner_database_iam_policy.database,
  ]
  to        = google_spanner_database.name
  where     = from.instance == to.instance && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "iam_of_service_account" {
  reason = "An IAM policy goes with its resource."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_service_account_iam_binding.service_account_id,
    google_service_account_iam_member.service_account_id,
    google_service_account_iam_policy.service_account_id,
  ]
  to        = [google_service_account.name, google_service_account.id]
  where     = try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

# A protected table keeps its own delete, which fails before the dataset is touched.
link "in_dataset" {
  reason = "With delete_contents_on_destroy, deleting a dataset deletes its tables and routines."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from   = [google_bigquery_routine.dataset_id, google_bigquery_table.dataset_id]
  to     = google_bigquery_dataset.dataset_id
  where = (
    to.delete_contents_on_destroy == true &&
    try(from.deletion_protection, false) != true &&
    try(to.deletion_policy, "") != "ABANDON" &&
    try(from.deletion_policy, "") != "PREVENT"
  )
  contained = true
}

link "dataset_access" {
  reason    = "Deleting a dataset deletes its access entries."
  source    = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from      = google_bigquery_dataset_access.dataset_id
  to        = google_bigquery_dataset.dataset_id
  where     = try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "in_router" {
  reason = "Deleting a router deletes its NAT gateways, interfaces and peers."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from = [
    google_compute_router_interface.router,
    google_compute_router_nat.router,
    google_compute_router_peer.router,
  ]
  to        = google_compute_router.name
  where     = from.region == to.region && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "in_security_policy" {
  reason    = "Deleting a security policy deletes its rules."
  source    = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from      = google_compute_security_policy_rule.security_policy
  to        = google_compute_security_policy.name
  where     = try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

link "in_cluster" {
  reason = "Deleting a cluster deletes its node pools."
  source = "https://github.com/terraform-google-modules/terraform-google-cloud-storage/issues/430"
  from   = google_container_node_pool.cluster
  to     = [google_container_cluster.name, google_container_cluster.id]
  where = (
    from.location == to.location &&
    try(to.deletion_policy, "") != "ABANDON" &&
    try(from.deletion_policy, "") != "PREVENT"
  )
  contained = true
}

link "disk_attachments" {
  reason    = "Deleting an instance detaches its disks."
  source    = "https://github.com/hashicorp/terraform-provider-google/issues/2078"
  from      = google_compute_attached_disk.instance
  to        = [google_compute_instance.name, google_compute_instance.id, google_compute_instance.self_link]
  where     = from.zone == to.zone && try(to.deletion_policy, "") != "ABANDON"
  contained = true
}

# ---- One at a time ----

claim "one_peering_per_network" {
  reason = "A network takes one peering or route operation at a time, at either end."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/3026"
  type   = google_compute_network_peering
  keys   = [[basename(self.network)], [basename(self.peer_network)]]
  global = true
  during = "operation"
}

claim "one_peering_per_network" {
  reason = "A network takes one peering or route operation at a time, at either end."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6233"
  type = [
    google_compute_network_peering_routes_config,
    google_compute_route,
    google_service_networking_connection,
  ]
  key    = [basename(self.network)]
  global = true
  during = "operation"
}

settle "network_busy" {
  reason = "Private clusters and managed services make peerings of their own."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/6361"
  type = [
    google_compute_network_peering,
    google_compute_network_peering_routes_config,
    google_compute_route,
    google_service_networking_connection,
  ]
  action   = ["create", "update", "delete"]
  on_error = "There is a (peering|route) operation in progress"
  timeout  = "10m"
}

settle "service_account_spreads" {
  reason = "A new service account takes a moment to be known to other services."
  source = "https://github.com/hashicorp/terraform-provider-google/issues/15042"
  type = [
    google_project_iam_binding,
    google_project_iam_member,
    google_storage_bucket_iam_binding,
    google_storage_bucket_iam_member,
    google_pubsub_subscription_iam_member,
    google_pubsub_topic_iam_member,
    google_secret_manager_secret_iam_member,
    google_service_account_iam_member,
    google_service_account_key,
  ]
  action   = ["create", "update"]
  on_error = "(?i)service account \\S+ does not exist"
  timeout  = "2m"
}
