terraform {
  required_providers {
    # Version 2 would ignore the simulator and call the real Azure.
    azurerm = { source = "hashicorp/azurerm", version = "~> 4.74" }
  }
}

provider "azurerm" {
  features {}
}

variable "cores" {
  type    = number
  default = 4
}

variable "storage_gb" {
  type    = number
  default = 32
}

resource "azurerm_resource_group" "shop" {
  name     = "shop"
  location = "northeurope"
}

resource "azurerm_postgresql_flexible_server" "primary" {
  name                   = "shop"
  resource_group_name    = azurerm_resource_group.shop.name
  location               = azurerm_resource_group.shop.location
  zone                   = "1"
  version                = "16"
  administrator_login    = "shop"
  administrator_password = "Simulated-only-1"
  sku_name               = "GP_Standard_D${var.cores}s_v3"
  storage_mb             = var.storage_gb * 1024
}

resource "azurerm_postgresql_flexible_server" "replica" {
  name                = "shop-replica"
  resource_group_name = azurerm_resource_group.shop.name
  location            = azurerm_resource_group.shop.location
  zone                = "2"
  create_mode         = "Replica"
  source_server_id    = azurerm_postgresql_flexible_server.primary.id
  sku_name            = "GP_Standard_D${var.cores}s_v3"
  storage_mb          = var.storage_gb * 1024
}
