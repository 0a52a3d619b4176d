# Fly.io: fly-apps/fly and andrewbaxter/fly.
#
# The provider itself refuses to shrink a volume and waits out the binding lag, since it must be safe under engines
# that have no rules. What is left for rules is the order.

# Fly has no call that detaches a volume, so the machine goes with it.
link "mounts" {
  from = fly_machine.mounts[*].volume
  to   = fly_volume.id
  holds { release = ["replace"] }
}

# By name, the machine could not tell the new volume from the old one, so nothing releases this.
link "mounts_by_name" {
  from  = fly_machine.mounts[*].volume
  to    = fly_volume.name
  where = from.app == to.app && from.region == to.region
  holds { release = [] }
}

# Volume names may repeat, so a new volume can be made before the old one goes. That keeps the minute for which
# Fly still binds the old one out of the downtime.
claim "volume_id" {
  type = fly_volume
  key  = [self.id]
}

claim "one_machine_per_volume" {
  type = fly_machine
  keys = [for mount in self.mounts == null ? [] : self.mounts : [mount.volume] if startswith(mount.volume, "vol_")]
}

claim "machine_name" {
  type = fly_machine
  key  = [self.app, self.name]
}

claim "app_name" {
  type   = fly_app
  key    = [self.name]
  global = true
}

claim "certificate_hostname" {
  type = fly_cert
  key  = [self.app, self.hostname]
}

# Deleting an app deletes all that it holds.

link "machine_in_app" {
  from      = fly_machine.app
  to        = fly_app.name
  contained = true
}

link "volume_in_app" {
  from      = fly_volume.app
  to        = fly_app.name
  contained = true
}

link "ip_in_app" {
  from      = fly_ip.app
  to        = fly_app.name
  contained = true
}

link "certificate_in_app" {
  from      = fly_cert.app
  to        = fly_app.name
  contained = true
}
