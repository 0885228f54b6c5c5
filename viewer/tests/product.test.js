import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { PATIENCE_MS } from "../../client/tests/server.js";

test("tests whose server does not start end their browser, and exit", () => {
  const script = `
    import { test } from "node:test";
    import { usePage } from "./viewer.js";
    usePage();
    test("never runs", () => {});`;
  // An open browser would keep that process alive until the timeout.
  const { status, stdout } = spawnSync(
    process.execPath,
    ["--input-type=module", "--eval", script],
    {
      cwd: import.meta.dirname,
      env: { ...process.env, NODE_TEST_CONTEXT: undefined, SWARMTRACK: "no-such-program" },
      encoding: "utf8",
      timeout: PATIENCE_MS,
    },
  );
  assert.match(stdout, /no-such-program/);
  assert.equal(status, 1);
});
