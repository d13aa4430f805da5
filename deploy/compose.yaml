# The site, PostgreSQL and Redis, for a proxy on the host. Its settings are in .env, beside it.
name: thrice

services:
  site:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: .env
    environment:
      DATABASE_URL: postgres://thrice:${POSTGRES_PASSWORD:-}@postgres/thrice
      REDIS_URL: redis://redis:6379/0
      THRICE_DATA: /var/lib/thrice
      THRICE_CACHE: /var/cache/thrice
      THRICE_SECRET_KEY: ${THRICE_SECRET_KEY:?Set it in deploy/.env}
      THRICE_ENCRYPTION_KEY: ${THRICE_ENCRYPTION_KEY:?Set it in deploy/.env}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/var/lib/thrice
      - cache:/var/cache/thrice
      - /var/backups/thrice:/backups
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      # Docker's defaults forbid what bubblewrap does: in turn, making namespaces, mounting in
      # them, and mounting a fresh /proc.
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    init: true
    stop_grace_period: 60s
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: thrice
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server that first sets the database up does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=thrice]
      interval: 5s
      retries: 24
    shm_size: 256m
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    restart: unless-stopped

volumes:
  data:
  cache:
  database:
