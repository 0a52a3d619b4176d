# Stand-ins for a database and its read replicas. They need no account.

variable "primary_cores" {
  type    = number
  default = 2
}

variable "replica_cores" {
  type    = number
  default = 2
}

resource "terraform_data" "primary" {
  input = { name = "db", cores = var.primary_cores, source = null }
}

resource "terraform_data" "replica" {
  count = 2
  input = { name = "db-r${count.index}", cores = var.replica_cores, source = terraform_data.primary.input.name }
}
