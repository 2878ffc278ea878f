# Two replicas on ports 8000 and 8001 with a shared vault, Prometheus on 9090 and Grafana on 3000.
# Put WARDGATE_SECRET and GRAFANA_PASSWORD in .env, then: docker compose up

# The image is not published, so whatever a registry holds under its name is someone else's. It is never pulled:
# the first replica builds it, and the second uses that build.
x-replica: &replica
  image: wardgate/guard:0.1.0
  environment:
    WARDGATE_SECRET: ${WARDGATE_SECRET:?make one with openssl rand -hex 32}
    WARDGATE_VAULT_URL: redis://valkey:6379
    WARDGATE_UPSTREAM: ${WARDGATE_UPSTREAM:-}
  restart: unless-stopped
  # A little over server.shutdown_timeout, so that streams can finish.
  stop_grace_period: 130s

services:
  wardgate-1:
    <<: *replica
    build: .
    pull_policy: build
    depends_on: [valkey]
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["wardgate-1:/var/lib/wardgate"]

  wardgate-2:
    <<: *replica
    pull_policy: never
    depends_on: [valkey, wardgate-1]
    ports: ["127.0.0.1:8001:8000"]
    volumes: ["wardgate-2:/var/lib/wardgate"]

  valkey:
    image: valkey/valkey:8
    command: valkey-server --appendonly yes --appendfsync always --maxmemory 1gb --maxmemory-policy noeviction
    volumes: ["valkey:/data"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./config/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for the admin user}
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./config/grafana/datasource.yaml:/etc/grafana/provisioning/datasources/wardgate.yaml:ro
      - ./config/grafana/provider.yaml:/etc/grafana/provisioning/dashboards/wardgate.yaml:ro
      - ./config/grafana/dashboard.json:/etc/grafana/dashboards/wardgate.json:ro
    restart: unless-stopped

volumes:
  wardgate-1:
  wardgate-2:
  valkey:
  prometheus:
