# A stand-in for whatever a workspace holds. It needs no account.

resource "terraform_data" "site" {
  input = "site-${terraform.workspace}"
}
