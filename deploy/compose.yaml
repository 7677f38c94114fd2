# docker compose run --rm sotto init --domain example.org --public --acme
# docker compose up -d
name: sotto

services:
  sotto:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Published ports can hide the clients' addresses, and would change the numbers of the media ports.
    network_mode: host
    volumes:
      - data:/var/lib/sotto/data
    # For "sotto keys lock", use these lines and those at the end. docs/operating.md has the steps.
    # environment:
    #   CREDENTIALS_DIRECTORY: /run/secrets
    # secrets:
    #   - sotto-keys
    # The first process of a container ignores signals that it does not handle, as while it waits for a certificate.
    init: true
    restart: unless-stopped
    # A stop waits for calls, up to calls.drain_seconds.
    stop_grace_period: 330s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    cap_add:
      - NET_BIND_SERVICE
    ulimits:
      nofile: 262144
      core: 0

volumes:
  data:

# The file must belong to the container's user, whose ID is 1000.
# secrets:
#   sotto-keys:
#     file: /run/sotto-keys
