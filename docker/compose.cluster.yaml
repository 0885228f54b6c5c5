# From this folder: docker compose --file compose.cluster.yaml up --build --scale worker=4
name: swarmtrack-cluster

x-swarmtrack: &swarmtrack
  build:
    context: ..
    dockerfile: docker/Dockerfile
  volumes:
    - store:/var/lib/swarmtrack
  depends_on:
    nats:
      condition: service_healthy
  read_only: true
  tmpfs:
    - /tmp:size=2g,mode=1777
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-cluster: &cluster
  SWARMTRACK_NATS: nats://nats:4222
  # A volume reaches one machine. For more, use s3://BUCKET/PREFIX and add the AWS_* variables.
  SWARMTRACK_STORE: file:///var/lib/swarmtrack

services:
  # It has no login, so its port is not published.
  nats:
    image: nats:2.9.25-alpine
    command: [--jetstream, --store_dir, /data, --http_port, "8222"]
    volumes:
      - nats:/data
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8222/healthz"]
      interval: 2s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  swarmtrack:
    <<: *swarmtrack
    ports:
      # Set a token before you publish this beyond loopback.
      - "127.0.0.1:${PUBLISHED_PORT:-8080}:8080"
    environment:
      <<: *cluster
      SWARMTRACK_TOKEN: ${SWARMTRACK_TOKEN:-}
      SWARMTRACK_ALLOW_ANONYMOUS: "true"
      SWARMTRACK_ALLOWED_HOSTS: swarmtrack
      # Within the size of /tmp above.
      SWARMTRACK_LIMITS_TEMP_BYTES: "2000000000"

  worker:
    <<: *swarmtrack
    command: [worker]
    environment:
      <<: *cluster
      # One worker for each core is the fastest way to use a machine.
      SWARMTRACK_THREADS: "1"
    # A worker has no port to ask.
    healthcheck:
      disable: true
    deploy:
      replicas: 2

volumes:
  nats:
  store:
