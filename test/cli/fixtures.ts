import { folder } from '../support/folder.js';

/** A primary and two replicas, which a rule makes grow first. */
export const REPLICAS = {
  'main.tf': `
variable "cores" {
  type    = number
  default = 2
}
variable "note" { default = "none" }
variable "password" {
  default   = "hunter2"
  sensitive = true
}
locals {
  size = { cores = var.cores, note = var.note }
}
resource "terraform_data" "primary" {
  input = { name = "db", cores = local.size.cores, source = null, note = local.size.note, password = var.password }
}
resource "terraform_data" "replica" {
  count = 2
  input = { name = "db-r\${count.index}", cores = local.size.cores, source = terraform_data.primary.input.name }
}
output "cores" { value = var.cores }
`,
  'db.ordo.hcl': `
link "replica_of" {
  from = terraform_data.input.source
  to   = terraform_data.input.name
  invariant {
    condition     = from.input.cores >= to.input.cores
    error_message = "A replica needs at least its primary's cores."
  }
}
`,
};

/** The replicas exist, and the file "plan" scales them up. */
export async function scalingUp(t, ...args) {
  const project = folder(t, REPLICAS);
  await project.ordo('apply', '-auto-approve');
  const { stdout } = await project.ordo('plan', '-var=cores=8', '-out=plan', ...args);
  return { ...project, text: stdout };
}
