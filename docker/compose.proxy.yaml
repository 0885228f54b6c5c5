# Adds nginx, which serves swarmtrack at http://localhost:8081/sim/. From this folder:
#   docker compose --file compose.yaml --file compose.proxy.yaml up --build
services:
  swarmtrack:
    environment:
      SWARMTRACK_BASE_PATH: /sim
      # Other services reach it as http://proxy:8080/sim/, and nginx passes that name on.
      SWARMTRACK_ALLOWED_HOSTS: swarmtrack,proxy

  proxy:
    image: nginxinc/nginx-unprivileged:1.28-alpine
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
    ports:
      # Set a token before you publish this beyond loopback.
      - "127.0.0.1:${PROXY_PORT:-8081}:8080"
    depends_on:
      swarmtrack:
        condition: service_healthy
        # nginx looks up swarmtrack's address only when it starts.
        restart: true
    read_only: true
    tmpfs:
      - /tmp:mode=1777
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
