/** Takes the flight away. The mission as flown reproduces it, so every download starts from that. */

import type { Session } from "../session";
import { byId, element } from "./dom";
import { attempt, copy, notify } from "./notice";

/** Linux refuses one argument of more than 128 KiB. */
const LONGEST_INLINE = 30_000;
const DOWNLOAD_TIMEOUT_MS = 600_000;
const LINK_LIFE_MS = 60_000;

interface Wanted {
  /** Where the mission is posted. */
  path: string;
  file: string;
}

export function setUpExport(session: Session): void {
  const { client } = session;
  const format = byId("format", HTMLSelectElement);
  const geometry = byId("geometry", HTMLSelectElement);
  const flownPath = (): string => {
    if (!session.flight) throw new Error("Nothing is flying yet. Choose a mission first.");
    return `${session.flight.path}/mission`;
  };
  const flown = async (): Promise<string> => (await client.send(flownPath())).text();

  const wanted = (): Wanted => {
    if (format.value === "key") return { path: "v1/events", file: "answer-key.json" };
    if (format.value === "mission") return { path: "", file: "mission.json" };
    const shape = geometry.disabled ? "" : `&geometry=${geometry.value}`;
    return { path: `v1/tracks?format=${format.value}${shape}`, file: `tracks.${format.value}` };
  };
  format.onchange = () => {
    geometry.disabled = !["geojson", "geojsonseq", "ndjson"].includes(format.value);
  };

  const download = async (): Promise<void> => {
    const [{ path, file }, body] = [wanted(), await flown()];
    const signal = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);
    const blob = path
      ? await (await client.send(path, { body, signal })).blob().catch(() => {
          throw new Error("The download broke off. For a large flight, use the curl line.");
        })
      : new Blob([JSON.stringify(JSON.parse(body), null, 2), "\n"]);
    const href = URL.createObjectURL(blob);
    element("a", { href, download: file }).click();
    setTimeout(() => URL.revokeObjectURL(href), LINK_LIFE_MS);
    notify(`Saved ${file}.`);
  };
  const button = byId("download", HTMLButtonElement);
  button.onclick = () => {
    button.disabled = true;
    attempt(() => download().finally(() => (button.disabled = false)));
  };

  /** With the mission in it, the line outlives the simulation. It never holds the token. */
  const curlLine = async (): Promise<string> => {
    const [{ path, file }, body] = [wanted(), JSON.stringify(JSON.parse(await flown()))];
    const token = client.token ? ' -H "Authorization: Bearer $SWARMTRACK_TOKEN"' : "";
    const curl = (to: string): string => `curl -fsSg${token} ${quoted(client.url(to).href)}`;
    if (!path) return `${curl(flownPath())} -o ${file}`;
    return body.length > LONGEST_INLINE
      ? `${curl(flownPath())} | ${curl(path)} -o ${file} --data-binary @-`
      : `${curl(path)} -o ${file} -d ${quoted(body)}`;
  };
  byId("copy-curl").onclick = () =>
    attempt(async () => {
      const line = await curlLine();
      Object.assign(byId("curl"), { value: line, hidden: false });
      await copy(line, "the curl line");
    });
  byId("copy-link").onclick = () => {
    const id = encodeURIComponent(session.flight?.status.id ?? "");
    attempt(() => copy(client.url(`#simulation=${id}`).href, "the link"));
  };
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
