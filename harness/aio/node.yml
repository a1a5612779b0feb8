# What the nodes of the compose files have in common. It is not run by itself.
services:
  node:
    image: picomq:local
    build: { context: ../.., target: node }
    pull_policy: build
    init: true
    restart: unless-stopped
    # A node takes up to 25 s to flush.
    stop_grace_period: 40s
    environment:
      PICO_AUTH: ${PICO_AUTH:-off}
      PICO_AUTH_BOOTSTRAP_TOKEN: ${PICO_AUTH_BOOTSTRAP_TOKEN:-}
      # It listens on the container's network, but its ports are published on loopback only.
      PICO_INSECURE_ALLOW_REMOTE: "true"
      PICO_HTTP_ADDRESS: http://pico:4437
      PICO_KAFKA_ADVERTISE: 127.0.0.1:9092
      PICO_LOG_LEVEL: ${PICO_LOG_LEVEL:-info}

  node-on-backends:
    extends: node
    environment:
      PICO_META_URL: postgres://pico@postgres:5432/pico
      PGPASSWORD: ${POSTGRES_PASSWORD:-picomq-trial}
      PICO_STORAGE: s3://picomq?region=us-east-1&endpoint=http://rustfs:9000&pathStyle=true
      # A client on the host could not follow a redirect to a container's name.
      PICO_ROUTING: proxy
      AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:-picomq}
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:-picomq-trial}
