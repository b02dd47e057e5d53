# Sluice on PostgreSQL and Redis. Its settings go in .env: see docs/deployment.md.
name: sluice

x-sluice: &sluice
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - {path: .env, required: false}
  environment:
    SLUICE_URL: ${SLUICE_URL:?set it to the address that people open, such as https://sluice.example.org}
    SLUICE_SECRET_KEY: ${SLUICE_SECRET_KEY:?make one with openssl rand -hex 32}
    DATABASE_URL: postgres://sluice@postgres/sluice
    PGPASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    REDIS_URL: redis://redis:6379/0
  volumes: ["data:/data"]
  # Each container's own, so that its health check sees only its own process.
  tmpfs: ["/data/pulses:mode=1777"]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-checked: &checked
  interval: 15s
  timeout: 15s
  start_period: 60s

services:
  migrate:
    <<: *sluice
    command: [sluice, prepare]
    restart: "no"
    healthcheck: {disable: true}
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *sluice
    command: [sluice, serve, --only, web, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:${SLUICE_PORT:-8000}:8000"]
    # Its health check is the image's.

  quick:
    <<: *sluice
    command: [sluice, serve, --only, quick]
    healthcheck:
      <<: *checked
      test: find "$$SLUICE_HOME/pulses/quick" -mmin -1 | grep -q .

  long:
    <<: *sluice
    command: [sluice, serve, --only, long]
    healthcheck:
      <<: *checked
      test: find "$$SLUICE_HOME/pulses/long" -mmin -1 | grep -q .

  beat:
    <<: *sluice
    command: [sluice, serve, --only, beat]
    healthcheck:
      <<: *checked
      test: find "$$SLUICE_HOME/pulses/beat" -mmin -1 | grep -q .

  postgres:
    image: postgres:17
    restart: unless-stopped
    # Each web process keeps up to 32 connections.
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    environment:
      POSTGRES_USER: sluice
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checked
      interval: 3s
      # Over TCP, because the image's first start runs a temporary server on the socket alone.
      test: pg_isready -q -h 127.0.0.1 -U sluice

  redis:
    image: redis:7
    restart: unless-stopped
    # Jobs are rows in PostgreSQL, so nothing here needs to last.
    command: [redis-server, --save, ""]
    healthcheck:
      <<: *checked
      interval: 3s
      test: redis-cli ping | grep -q PONG

  proxy:
    profiles: [https]
    image: caddy:2
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${SLUICE_URL}", --to, "web:8000"]
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]
    healthcheck:
      <<: *checked
      test: nc -z 127.0.0.1 443
    depends_on:
      web: {condition: service_healthy}

volumes:
  certificates:
  data:
  postgres:
