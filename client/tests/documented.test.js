/** The examples in docs/reference/client.md, run as they are printed. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { PATIENCE_MS, startServer } from "./server.js";

test("the documented examples read and command a swarm", async (t) => {
  const server = await startServer();
  t.after(server.stop);
  const page = readFileSync(new URL("../../docs/reference/client.md", import.meta.url), "utf8");
  const [geojson, binary] = [...page.matchAll(/```js\n(.*?)```/gs)].map(([, code]) =>
    execFileSync(process.execPath, ["--input-type=module"], {
      cwd: import.meta.dirname,
      input: code.replace("ws://localhost:8080/v1/live?", `${server.url}/v1/live?time_scale=20&`),
      encoding: "utf8",
      timeout: PATIENCE_MS,
    }),
  );
  assert.match(geojson, /type: 'ack'/);
  assert.match(geojson, /^60 swarm \[ 103\.8.*\nfinished/m);
  assert.match(binary, /^60 swarm-25 103\.8/m);
});
