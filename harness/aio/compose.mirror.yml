# An overlay that mirrors the table `orders` from the database `shop` into the database `copy`:
#   docker compose -f compose.lite.yml -f compose.connectors.yml -f compose.mirror.yml up
services:
  connectors:
    environment:
      SHOP_URL: postgres://postgres:${POSTGRES_PASSWORD:-picomq-trial}@shop:5432/shop
      COPY_URL: postgres://postgres:${POSTGRES_PASSWORD:-picomq-trial}@shop:5432/copy
    volumes: ["./mirror:/etc/picomq/connectors:ro"]
    depends_on:
      shop: { condition: service_healthy }

  shop:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_DB: shop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-picomq-trial}
    volumes:
      - ./mirror/shop.sql:/docker-entrypoint-initdb.d/shop.sql:ro
      - shop:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database answers on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres]
      interval: 2s
      retries: 30

volumes:
  shop:
