/** A client for swarmtrack's WebSocket. docs/reference/client.md says how to use it. */

export { MODES } from "./chunk.js";
export type { Chunk } from "./chunk.js";
export type * from "./messages.js";
export { type Appearance, type Entry, Names } from "./names.js";
export type * from "./options.js";
export { LiveSocket, Refusal } from "./socket.js";
