link "replica_of" {
  from = terraform_data.input.source
  to   = terraform_data.input.name

  invariant {
    condition     = from.input.cores >= to.input.cores
    error_message = "A replica needs at least its primary's cores."
  }
}
