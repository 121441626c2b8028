# Two workers on one host. The secrets come from deploy/.env or the environment: see docs/cluster.md.
name: owlsmith

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-worker: &worker
  <<: *confined
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  user: "10001:10001"
  init: true
  stop_grace_period: 45s  # Aegra gives its runs 30 s to end, and then hands them back to the queue
  environment:
    OWLSMITH_TOKEN: ${OWLSMITH_TOKEN:?make one with openssl rand -hex 32}
    DATABASE_URL: postgresql://owlsmith:${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}@postgres/owlsmith
    REDIS_URL: redis://:${REDIS_PASSWORD:?make one with openssl rand -hex 32}@redis/0
  env_file:
    - path: worker.env  # other OWLSMITH_* settings, and the models' keys
      required: false
  volumes:
    - artifacts:/var/lib/owlsmith/artifacts
  networks: [default, backing]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  worker-1:
    <<: *worker
    ports: ["127.0.0.1:2026:2026"]

  worker-2:
    <<: *worker
    ports: ["127.0.0.1:2027:2026"]

  postgres:
    <<: *confined
    image: postgres:15-bookworm
    user: postgres
    command: [postgres, -c, max_connections=150]
    environment:
      POSTGRES_USER: owlsmith
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [backing]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, owlsmith]
      interval: 5s
      retries: 20

  redis:
    <<: *confined
    image: redis:7-bookworm
    user: redis
    # On its input, so that the password is not in the list of processes.
    command: [bash, -c, 'exec redis-server - <<< "requirepass $$REDIS_PASSWORD"']
    environment:
      REDIS_PASSWORD: ${REDIS_PASSWORD:?make one with openssl rand -hex 32}
    networks: [backing]
    healthcheck:
      test: [CMD-SHELL, 'REDISCLI_AUTH=$$REDIS_PASSWORD redis-cli ping | grep -q PONG']
      interval: 5s
      retries: 20

networks:
  backing:
    internal: true

volumes:
  artifacts:
  postgres:
