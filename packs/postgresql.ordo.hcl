# PostgreSQL: cyrilgdn/postgresql. See docs/packs.md.
#
# Before it drops a role, the provider hands what the role owns to its own user, unless skip_reassign_owned is set.
# That reaches databases themselves, and the objects in the one database to which the provider connects.

link "database_owner" {
  reason = "A role cannot be dropped while it owns a database."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/435"
  from   = postgresql_database.owner
  to     = [postgresql_role.name, postgresql_role.id]
  where  = to.skip_drop_role != true && to.skip_reassign_owned == true
  holds { release = ["update"] }
}

link "object_owner" {
  reason = "A role cannot be dropped while it owns an object in any database."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/435"
  from   = [postgresql_publication.owner, postgresql_schema.owner]
  to     = [postgresql_role.name, postgresql_role.id]
  where  = to.skip_drop_role != true && (to.skip_reassign_owned == true || from.database != "postgres")
  holds { release = ["update"] }
}

link "server_owner" {
  reason = "A role cannot be dropped while it owns a foreign server."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/435"
  from   = postgresql_server.server_owner
  to     = [postgresql_role.name, postgresql_role.id]
  where  = to.skip_drop_role != true && to.skip_reassign_owned == true
  holds { release = ["update"] }
}

link "role_privileges" {
  reason = "A role's privileges must be revoked before it is dropped, and a new role has none."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/435"
  from = [
    postgresql_default_privileges.role,
    postgresql_grant.role,
    postgresql_grant_role.role,
    postgresql_default_privileges.owner,
    postgresql_grant_role.grant_role,
    postgresql_user_mapping.user_name,
  ]
  to    = [postgresql_role.name, postgresql_role.id]
  where = to.skip_drop_role != true
  holds { release = ["replace"] }
}

link "role_members" {
  reason = "Dropping a role ends its memberships, and a new role has none."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/435"
  from   = postgresql_role.roles
  to     = [postgresql_role.name, postgresql_role.id]
  where  = to.skip_drop_role != true
  holds { release = ["update", "detach"] }
}

claim "role_name" {
  reason = "Role names are unique in a server."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/435"
  type   = postgresql_role
  key    = [self.name]
}

claim "database_name" {
  reason = "Database names are unique in a server."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/435"
  type   = postgresql_database
  key    = [self.name]
}

link "in_database" {
  reason = "Dropping a database drops all that it holds."
  source = "https://github.com/hashicorp/terraform/issues/18574"
  from = [
    postgresql_default_privileges.database,
    postgresql_extension.database,
    postgresql_function.database,
    postgresql_grant.database,
    postgresql_publication.database,
    postgresql_schema.database,
  ]
  to        = [postgresql_database.name, postgresql_database.id]
  contained = true
}

link "in_schema" {
  reason    = "Dropping a schema drops the privileges in it."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = [postgresql_default_privileges.schema, postgresql_grant.schema]
  to        = postgresql_schema.name
  where     = from.database == to.database
  contained = true
}

link "cascades_with_schema" {
  reason    = "With drop_cascade, dropping a schema drops its functions and extensions."
  source    = "https://github.com/hashicorp/terraform/issues/18574"
  from      = [postgresql_extension.schema, postgresql_function.schema]
  to        = postgresql_schema.name
  where     = from.database == to.database && to.drop_cascade == true
  contained = true
}

link "schema_functions" {
  reason = "A schema cannot be dropped while it has functions."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/435"
  from   = postgresql_function.schema
  to     = postgresql_schema.name
  where  = from.database == to.database && to.drop_cascade != true
  holds { release = ["replace"] }
}

link "schema_extensions" {
  reason = "A schema cannot be dropped while it has extensions."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/435"
  from   = postgresql_extension.schema
  to     = postgresql_schema.name
  where  = from.database == to.database && to.drop_cascade != true && from.drop_cascade != true
  holds { release = ["replace"] }
}

# Never replaced: with drop_cascade, that would drop the columns and indexes that use the extension.
link "schema_cascading_extensions" {
  reason = "A schema cannot be dropped while it has extensions."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/435"
  from   = postgresql_extension.schema
  to     = postgresql_schema.name
  where  = from.database == to.database && to.drop_cascade != true && from.drop_cascade == true
  holds { release = ["update"] }
}

# The database is not in these keys: where it is left to the provider, a plan does not know it.
claim "schema_name" {
  reason = "Creating a schema that exists adopts it, and a later drop would remove it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = postgresql_schema
  key    = [self.name]
  refuse = false
}

claim "extension_name" {
  reason = "Creating an extension that exists does nothing, and a later drop would remove it."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = postgresql_extension
  key    = [self.name]
  refuse = false
}

claim "publication_name" {
  reason = "Publication names are unique in a database."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = postgresql_publication
  key    = [self.name]
  refuse = false
}

claim "membership" {
  reason = "A revoke that runs last would undo the same membership of another resource."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = postgresql_grant_role
  key    = [self.role, self.grant_role]
  refuse = false
}

claim "default_privileges" {
  reason = "A revoke that runs last would undo the same privileges of another resource."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = postgresql_default_privileges
  key    = [self.database, self.owner, self.role, self.object_type, coalesce(self.schema, "-")]
  refuse = false
}

claim "one_grant_per_database" {
  reason = "Two grants at once can update the same catalog row, which fails one of them."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/178"
  type   = [postgresql_default_privileges, postgresql_grant]
  key    = [self.database]
  during = "operation"
}

claim "grant" {
  reason = "A revoke that runs last would undo the same grant of another resource."
  source = "https://github.com/hashicorp/terraform-provider-aws/issues/32529"
  type   = postgresql_grant
  key    = [self.database, self.role, self.object_type, coalesce(self.schema, "-"), jsonencode(try(sort(self.objects), []))]
  refuse = false
}

settle "catalog_busy" {
  reason = "Another session may have updated the same catalog row."
  source = "https://github.com/cyrilgdn/terraform-provider-postgresql/issues/178"
  type = [
    postgresql_default_privileges,
    postgresql_grant,
    postgresql_grant_role,
    postgresql_role,
    postgresql_schema,
  ]
  action   = ["create", "update", "delete"]
  on_error = "tuple concurrently (updated|deleted)|deadlock detected"
  timeout  = "1m"
}
