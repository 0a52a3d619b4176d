terraform {
  required_providers {
    fly = { source = "$SOURCE" }
  }
}

resource "fly_app" "db" {
  name = "db"
  org  = "personal"
}

resource "fly_volume" "db" {
  app    = fly_app.db.name
  name   = "data"
  region = "ams"
  size   = 2
}

resource "fly_machine" "db" {
  app    = fly_app.db.name
  region = "ams"
  image  = "redis:7"
  mounts = [{ path = "/data", volume = fly_volume.db.id }]
  services = [{
    protocol      = "tcp"
    internal_port = 6379
    ports         = [{ port = 443, handlers = ["tls"] }, { port = 6379 }]
  }]
}

resource "fly_ip" "db" {
  app  = fly_app.db.name
  type = "v4"
}

resource "fly_cert" "db" {
  app      = fly_app.db.name
  hostname = "db.example.com"
}
