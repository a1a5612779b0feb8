debian postgresql pgbouncer openssl chromium
conda minio minio-server
