import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

export default defineConfig({
  // Relative, so that the page works below a proxy's prefix.
  base: "./",
  // The client is built from its sources, so that it needs no install or build of its own.
  resolve: {
    alias: {
      "swarmtrack-client": fileURLToPath(new URL("../client/src/index.ts", import.meta.url)),
    },
  },
  worker: { format: "es" },
  build: {
    assetsDir: "viewer",
    // The Content-Security-Policy admits no inlined font or script.
    assetsInlineLimit: 0,
    license: { fileName: "viewer/licenses.txt" },
    chunkSizeWarningLimit: 1500,
    reportCompressedSize: false,
  },
  // For `npm run dev`, beside a `swarmtrack serve`.
  server: {
    proxy: {
      "^/(v1/|docs|openapi|viewer/missions)": { target: "http://127.0.0.1:8080", ws: true },
    },
  },
});
