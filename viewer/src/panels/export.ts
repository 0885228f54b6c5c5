/**
 * Takes the flight away. The mission as flown reproduces it, so the first export fixes that mission,
 * and every other one starts from it. Tracks, key and mission thus cover one span of a running flight.
 */

import { hashFor } from "../address";
import { couldNot } from "../api/refusals";
import type { Picture } from "../draw/renderer";
import type { Flight } from "../flight/flight";
import { withFields } from "../mission/resolved";
import type { Session } from "../session";
import { clock } from "../words";
import { button, byId, download, setText } from "./dom";
import { attempt, copy, notify } from "./notice";

/** Linux refuses one argument of more than 128 KiB. */
const LONGEST_ARGUMENT = 30_000;
const DOWNLOAD_TIMEOUT_MS = 600_000;

interface Wanted {
  /** Where the mission is posted. None for the mission itself. */
  path?: string;
  file: string;
}

interface Flown {
  text: string;
  duration_s: number;
}

export class Export {
  private readonly format = byId("format", HTMLSelectElement);
  private readonly geometry = byId("geometry", HTMLSelectElement);
  private readonly curl = byId("curl", HTMLTextAreaElement);
  private asked: Promise<Flown> | undefined;
  private flown: Flown | undefined;

  constructor(private readonly session: Session) {
    this.format.onchange = this.geometry.onchange = () => {
      this.geometry.disabled = !["geojson", "geojsonseq", "ndjson"].includes(this.format.value);
      this.writeCurlLine();
    };
    byId("download").onclick = () => {
      button("download").disabled = true;
      attempt(() => this.download().finally(() => (button("download").disabled = false)));
    };
    byId("extend").onclick = () => {
      this.asked = undefined;
      attempt(() => this.span());
    };
    byId("copy-curl").onclick = () =>
      attempt(async () => {
        await this.span();
        this.curl.hidden = false;
        await copy(this.curl.value, "the curl line");
      });
    byId("copy-link").onclick = () =>
      attempt(async () => {
        const link = session.client.url(hashFor({ simulation: this.flight().status.id }));
        session.markShared();
        await copy(link.href, "the link");
      });
    session.onFlight.push(() => {
      [this.asked, this.flown, this.curl.hidden] = [undefined, undefined, true];
    });
  }

  update({ flight }: Picture): void {
    const until_s = this.flown?.duration_s;
    const isBehind = until_s !== undefined && flight.status.t_s > until_s;
    const text =
      until_s === undefined
        ? "From its start until your first download, with all steering."
        : `Everything here covers 00:00 to ${clock(until_s)}, so the files belong together.`;
    setText(
      byId("span"),
      text + (isBehind ? ` The flight has gone on to ${clock(flight.status.t_s)}.` : ""),
    );
    byId("extend").hidden = !isBehind;
  }

  private flight(): Flight {
    if (!this.session.flight) throw new Error("Nothing is flying yet. Choose a mission first.");
    return this.session.flight;
  }

  private async span(): Promise<Flown> {
    const flight = this.flight();
    // What the page last read will do if the server has just lost the simulation.
    this.asked ??= flight
      .missionNow()
      .catch(() => flight.missionText)
      .then((text) => ({ text, duration_s: (JSON.parse(text) as Flown).duration_s }));
    const flown = await this.asked;
    if (flight === this.session.flight) this.flown = flown;
    this.writeCurlLine();
    return flown;
  }

  private wanted(): Wanted {
    const { format, geometry } = this;
    if (format.value === "key") return { path: "v1/events", file: "answer-key.json" };
    if (format.value === "mission") return { file: "mission.json" };
    const shape = geometry.disabled ? "" : `&geometry=${geometry.value}`;
    return { path: `v1/tracks?format=${format.value}${shape}`, file: `tracks.${format.value}` };
  }

  private async download(): Promise<void> {
    const { path, file } = this.wanted();
    const { text, duration_s } = await this.span();
    const contents = path
      ? await this.fetch(path, text)
      : new Blob([withFields(text, {}, 2), "\n"]);
    download(file, contents);
    notify(`Saved ${file}, from 00:00 to ${clock(duration_s)}.`);
  }

  private async fetch(path: string, body: string): Promise<Blob> {
    const call = { body, signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) };
    const response = await this.session.client
      .send(path, call)
      .catch(couldNot("export the flight"));
    return response.blob().catch(() => {
      throw new Error("The download broke off. For a large flight, use the curl line.");
    });
  }

  /** With the mission in it, the line outlives the simulation. It never holds the token. */
  private writeCurlLine(): void {
    if (!this.flown) return;
    const [{ client }, { text }, { path, file }] = [this.session, this.flown, this.wanted()];
    const hereDocument = (lines: string): string => `<<'MISSION'\n${lines}\nMISSION\n`;
    if (!path) {
      this.curl.value = `cat > ${file} ${hereDocument(withFields(text, {}, 2))}`;
      return;
    }
    const token = client.token ? ' -H "Authorization: Bearer $SWARMTRACK_TOKEN"' : "";
    const body = text.length > LONGEST_ARGUMENT ? `@- ${hereDocument(text)}` : quoted(text);
    this.curl.value = `curl -fsSg${token} ${quoted(client.url(path).href)} -o ${file} --data-binary ${body}`;
  }
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
