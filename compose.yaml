# Put POSTGRES_PASSWORD (letters and digits) and any setting from docs/settings.md in a file named .env.
x-regulars: &regulars
  build: .
  restart: unless-stopped
  init: true
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://regulars:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/regulars
    REDIS_URL: redis://redis:6379/0
    # The port is published on loopback only, so requests come from the host's proxy, by way of the gateway.
    TRUSTED_PROXIES: ${TRUSTED_PROXIES:-172.16.0.0/12}
  volumes:
    - data:/data
    - cache:/cache

services:
  web:
    <<: *regulars
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 5s
      start_period: 10m # the first start fetches the embedding model
  worker:
    <<: *regulars
    command: [worker]
    depends_on:
      web: { condition: service_healthy }
  beat:
    <<: *regulars
    entrypoint: [celery, -A, config.celery, beat]
    command: []
    depends_on:
      web: { condition: service_healthy }
  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: regulars
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, regulars]
      interval: 3s
      retries: 20
  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command: [redis-server, --save, ""] # the database is the truth, so Redis keeps nothing on disk

volumes:
  data:
  cache:
  postgres:
