# One node on your own Postgres and bucket, with auth. Its settings are in .env.
name: picomq-byo

services:
  pico:
    image: picomq:local
    build: { context: ../.., target: node }
    pull_policy: build
    init: true
    restart: unless-stopped
    # A node takes up to 25 s to flush.
    stop_grace_period: 40s
    env_file: .env
    environment:
      PICO_META_URL: ${PICO_META_URL:?set it in .env}
      PICO_STORAGE: ${PICO_STORAGE:?set it in .env}
      PICO_AUTH: required
      PICO_AUTH_BOOTSTRAP_TOKEN: ${PICO_AUTH_BOOTSTRAP_TOKEN:?set it in .env}
      PICO_HTTP_ADDRESS: ${PICO_HTTP_ADDRESS:-http://${PUBLIC_HOST:-localhost}:4437}
      PICO_KAFKA_ADVERTISE: ${PICO_KAFKA_ADVERTISE:-${PUBLIC_HOST:-localhost}:9092}
    ports:
      - ${PUBLISH_ON:-127.0.0.1}:4437:4437
      - ${PUBLISH_ON:-127.0.0.1}:9090:9090
      - ${PUBLISH_ON:-127.0.0.1}:9092:9092
