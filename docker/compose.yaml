# From this folder: docker compose up --build
name: swarmtrack

services:
  swarmtrack:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # To fly one swarm for all readers, at /v1/simulations/default/live:
    # command: [serve, --mission, /usr/share/swarmtrack/missions/patrol.yaml]
    ports:
      # Set a token before you publish this beyond loopback.
      - "127.0.0.1:${PUBLISHED_PORT:-8080}:8080"
    environment:
      # If your shell has a token, every client needs it. If not, anyone who reaches the port gets in.
      SWARMTRACK_TOKEN: ${SWARMTRACK_TOKEN:-}
      SWARMTRACK_ALLOW_ANONYMOUS: "true"
      # Its name among the services. Listing it keeps out web pages that rebind theirs to this machine.
      SWARMTRACK_ALLOWED_HOSTS: swarmtrack
      # Within the size of /tmp below.
      SWARMTRACK_LIMITS_TEMP_BYTES: "2000000000"
      # Simulations and jobs outlive the container, in the volume below.
      SWARMTRACK_STATE: /var/lib/swarmtrack
    volumes:
      - state:/var/lib/swarmtrack
    read_only: true
    tmpfs:
      - /tmp:size=2g,mode=1777
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  # Your platform's own service goes here. This stand-in prints a line for each frame.
  platform:
    build: example-client
    environment:
      LIVE_URL: ws://swarmtrack:8080/v1/live?lat=1.3521&lon=103.8198&drones=25
      SWARMTRACK_TOKEN: ${SWARMTRACK_TOKEN:-}
    depends_on:
      swarmtrack:
        condition: service_healthy
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: on-failure

volumes:
  state:
