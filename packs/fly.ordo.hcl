# Fly.io: fly-apps/fly and andrewbaxter/fly.
#
# The provider must be safe under engines that have no rules. So it decides by itself whether a smaller size replaces
# a volume or is refused, and whether a replacement is a copy. It replaces a machine whose volume changes, and waits for
# the binding lag and for health checks. What is left for rules is the order, and what the plan says about data.

# An app holds secrets and snapshots. No type is disposable: a machine has settings that its block cannot restore,
# a new address is another address, and a new certificate takes time to be issued.
stores_data = [fly_app, fly_volume]

link "mounts" {
  reason = "Fly cannot detach a volume from its machine."
  from   = fly_machine.mounts[*].volume
  to     = fly_volume.id
  holds { release = ["replace"] }
  invariant {
    condition     = from.region == to.region
    error_message = "A machine in ${from.region} cannot mount a volume in ${to.region}. Move both together."
  }
  evidence {
    types = [fly_machine, fly_volume]
    docs  = "https://fly.io/docs/volumes/volume-manage/#destroy-a-volume"
    says  = "An attached volume can be destroyed only after its machine."
  }
  evidence {
    types = [fly_machine, fly_volume]
    docs  = "https://fly.io/docs/volumes/overview/"
    says  = "A volume lies on one server in one region, which is where its machine runs."
  }
}

link "mounts_by_name" {
  reason = "By name, the machine could not tell a new volume from the old one: mount the volume by its id."
  from   = fly_machine.mounts[*].volume
  to     = fly_volume.name
  where  = from.app == to.app && from.region == to.region
  holds { release = [] }
  evidence {
    types = [fly_machine, fly_volume]
    docs  = "https://fly.io/docs/volumes/volume-manage/#destroy-a-volume"
    says  = "An attached volume can be destroyed only after its machine."
  }
}

# So a new volume can be made before the old one goes, and the minute for which Fly still
# binds the old one is not downtime.
claim "volume_id" {
  reason = "Volume names may repeat."
  type   = fly_volume
  key    = [self.id]
  evidence {
    types = [fly_volume]
    docs  = "https://fly.io/docs/machines/api/volumes-resource/"
    says  = "It is usual to give all of an app's volumes one name."
  }
}

change "volumes_only_grow" {
  reason        = "Fly can extend a volume, but not shrink it."
  type          = fly_volume
  condition     = after.size >= before.size
  otherwise     = "replace"
  stores_data   = true
  error_message = "A volume cannot shrink. The new one starts empty."
  evidence {
    types = [fly_volume]
    docs  = "https://fly.io/docs/volumes/overview/"
    says  = "A volume can be made larger, but never smaller."
  }
}

claim "one_machine_per_volume" {
  reason = "A volume serves one machine at a time."
  type   = fly_machine
  keys   = [for mount in self.mounts == null ? [] : self.mounts : [mount.volume] if startswith(mount.volume, "vol_")]
  evidence {
    types = [fly_machine]
    docs  = "https://fly.io/docs/volumes/overview/"
    says  = "Volumes and machines pair off one to one."
  }
}

# It gives way, with a warning, only where the app is replaced or machines trade their volumes or names.
claim "one_machine_at_a_time" {
  reason = "The other machines of the app go on serving."
  type   = fly_machine
  key    = [self.app]
  during = "change"
  refuse = false
  evidence {
    types = [fly_machine]
    docs  = "https://fly.io/docs/launch/deploy/#deployment-strategy"
    says  = "By default a deploy takes an app's machines down one at a time."
  }
}

claim "machine_name" {
  reason = "Machine names are unique in an app."
  type   = fly_machine
  key    = [self.app, self.name]
  evidence {
    types = [fly_machine]
    docs  = "https://fly.io/docs/machines/api/machines-resource/"
    says  = "A machine's name is unique, and is generated if it is left out."
  }
}

claim "app_name" {
  reason = "App names are unique across Fly."
  type   = fly_app
  key    = [self.name]
  global = true
  evidence {
    types = [fly_app]
    code  = "https://github.com/superfly/fly-go/blob/22d6e518f42d50a81b4485da918741563354b3d3/flaps/flaps_apps.go"
    says  = "All organizations share one space of app names."
  }
}

claim "certificate_hostname" {
  reason = "An app has one certificate for a hostname."
  type   = fly_cert
  key    = [self.app, self.hostname]
  evidence {
    types = [fly_cert]
    docs  = "https://fly.io/docs/machines/api/certificates-resource/"
    says  = "The app and the hostname are all that identifies a certificate."
  }
}

link "machine_in_app" {
  reason    = "Deleting an app deletes all that it holds."
  from      = fly_machine.app
  to        = fly_app.name
  contained = true
  evidence {
    types = [fly_machine, fly_app]
    docs  = "https://fly.io/docs/apps/delete/"
    says  = "Destroying an app takes its machines along."
  }
}

link "volume_in_app" {
  reason    = "Deleting an app deletes all that it holds."
  from      = fly_volume.app
  to        = fly_app.name
  contained = true
  evidence {
    types = [fly_volume, fly_app]
    docs  = "https://fly.io/docs/apps/delete/"
    says  = "Destroying an app takes its volumes and their snapshots along."
  }
}

link "ip_in_app" {
  reason    = "Deleting an app deletes all that it holds."
  from      = fly_ip.app
  to        = fly_app.name
  contained = true
  evidence {
    types = [fly_ip, fly_app]
    docs  = "https://fly.io/docs/apps/delete/"
    says  = "Destroying an app takes its IP addresses along."
  }
}

link "certificate_in_app" {
  reason    = "Deleting an app deletes all that it holds."
  from      = fly_cert.app
  to        = fly_app.name
  contained = true
  evidence {
    types = [fly_cert, fly_app]
    docs  = "https://fly.io/docs/apps/overview/"
    says  = "Certificates are a part of an app."
  }
  evidence {
    types = [fly_cert, fly_app]
    docs  = "https://fly.io/docs/apps/delete/"
    says  = "No part of an app outlasts it."
  }
}
