# Lets bubblewrap run in the workers, so that each check has the same sandbox as on a plain host:
#
#   docker compose -f docker-compose.yml -f deploy/compose.checks.yml up --detach --build
#
# The price is Docker's own filters around the worker. It stays an ordinary user with no capabilities.
services:
  worker:
    security_opt:
      - seccomp=unconfined # The default filter forbids new namespaces,
      - apparmor=unconfined # the default profile forbids mounts,
      - systempaths=unconfined # and a masked /proc forbids mounting a new one.
    environment:
      REDRAFT_SANDBOX: bwrap
