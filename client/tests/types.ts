/** Compiled and never run: a Node backend, with no DOM types, can use the built package. */

import { LiveSocket } from "swarmtrack-client";
import WebSocket from "ws";

const url = "ws://localhost:8080/v1/simulations/default/live";

const text = new LiveSocket(url, {
  WebSocket,
  onFrame: (frame) => frame.features.map(({ geometry }) => geometry.coordinates[0]),
});
await text.setView({ bbox: [103.8, 1.3, 103.9, 1.4], per: "flock" });
// @ts-expect-error A bbox has four numbers.
await text.setView({ bbox: [103.8, 1.3] });
// @ts-expect-error A command needs a verb.
await text.command({ to: { east_m: 300, north_m: 0 } });

new LiveSocket(url, {
  WebSocket,
  encoding: "binary",
  onFrame: (frame) => frame.chunks.map(({ position }) => position[0]),
});
