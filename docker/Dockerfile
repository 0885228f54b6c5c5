# From the repository's root: docker build --file docker/Dockerfile --tag swarmtrack .

FROM node:22.16.0-bookworm-slim AS viewer
WORKDIR /viewer
COPY viewer/package.json viewer/package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund
COPY client /client
COPY viewer .
RUN npm run build

FROM rust:1.95.0-slim-bookworm AS build
# These compile PROJ, with its database inside it. Debian 12's own is too old.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends cmake g++ libsqlite3-dev make pkg-config sqlite3 \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src
# .dockerignore lists what this copies.
COPY . .
COPY --from=viewer /viewer/dist viewer/dist
ENV VIEWER_BUNDLE=/src/viewer/dist
# The mounts keep dependencies, fetched and compiled, between builds. Cargo judges by file times,
# so without the touch, sources older than the cache would be taken for built.
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,target=/src/target,sharing=locked \
    find crates config viewer/dist -type f -exec touch {} + \
    && cargo build --release --locked --package swarmtrack --features proj \
    && install -D --strip target/release/swarmtrack /out/swarmtrack

FROM debian:12.12-slim
LABEL org.opencontainers.image.title="swarmtrack" \
    org.opencontainers.image.description="Drone swarm tracks as GeoJSON: test traffic for drone-fleet platforms" \
    org.opencontainers.image.licenses="MIT OR Apache-2.0"
# A volume for state or jobs that is mounted on /var/lib/swarmtrack takes that folder's owner.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libsqlite3-0 libstdc++6 \
    && install --directory --owner 65532 --group 65532 /var/lib/swarmtrack \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/swarmtrack /usr/local/bin/swarmtrack
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY config/templates /usr/share/swarmtrack/templates
COPY config/missions /usr/share/swarmtrack/missions
COPY LICENSE-APACHE LICENSE-MIT config/swarmtrack.toml /usr/share/swarmtrack/
# A number, so that Kubernetes can see that it is not root.
USER 65532:65532
# The server still refuses to start without SWARMTRACK_TOKEN or SWARMTRACK_ALLOW_ANONYMOUS.
ENV SWARMTRACK_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=5s --start-period=5s CMD ["swarmtrack", "health"]
ENTRYPOINT ["swarmtrack"]
CMD ["serve"]
