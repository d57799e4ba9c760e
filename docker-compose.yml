# A lab server; see docs/server.md. The database's password and the secret key are made at the first start.
name: juncture

x-juncture: &juncture
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://juncture@postgres/juncture
    DATABASE_PASSWORD_FILE: /secrets/database-password
    REDIS_URL: redis://redis:6379/0
    JUNCTURE_PUBLIC_URL: ${JUNCTURE_PUBLIC_URL:-}
    JUNCTURE_TIME_ZONE: ${JUNCTURE_TIME_ZONE:-UTC}
    JUNCTURE_LOG_LEVEL: INFO
    EMAIL_URL: ${EMAIL_URL:-}
    JUNCTURE_MAIL_FROM: ${JUNCTURE_MAIL_FROM:-}
  volumes:
    - data:/data
    - secrets:/secrets:ro

services:
  web:
    <<: *juncture
    command: [juncture, serve, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:${JUNCTURE_PORT:-8000}:8000  # An HTTPS proxy on this machine makes it public.
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health/')"]
      interval: 10s
      start_period: 10m  # An upgrade copies and migrates the database first.

  worker:
    <<: *juncture
    command: [juncture, worker]
    stop_grace_period: 1m
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD, juncture, worker, --check]
      interval: 1m
      start_period: 1m

  postgres:
    image: postgres:17
    restart: unless-stopped
    entrypoint:
      - sh
      - -c
      - >-
        test -s $$POSTGRES_PASSWORD_FILE || head -c 24 /dev/urandom | base64 | tr -d '\n' > $$POSTGRES_PASSWORD_FILE;
        exec docker-entrypoint.sh postgres
    environment:
      POSTGRES_USER: juncture
      POSTGRES_PASSWORD_FILE: /secrets/database-password
    volumes:
      - postgres:/var/lib/postgresql/data
      - secrets:/secrets
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, juncture]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --appendonly, "no"]  # Jobs are rows in the database; Redis only nudges.
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
  secrets:
