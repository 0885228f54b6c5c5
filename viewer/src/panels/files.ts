/** A file that is dropped on the page or opened: a mission, or GeoJSON zones. */

import type { Session } from "../session";
import { byId } from "./dom";
import type { Editor } from "./editor";
import { attempt, notify } from "./notice";

/** More than a server takes by default, and little enough for the editor to hold. */
const LARGEST_BYTES = 32 * 2 ** 20;

/** Zones farther than this from the flight on show get a flight of their own. */
const NEAR_M = 20_000;

/** About 300 m: room for a flock to start beside a zone. */
const BESIDE_DEG = 0.003;

export function setUpFiles(session: Session, editor: Editor): void {
  const open = async (file: File): Promise<void> => {
    if (file.size > LARGEST_BYTES) throw new Error(`${file.name} is larger than 32 MiB.`);
    const text = decode(new Uint8Array(await file.arrayBuffer()));
    const area = geoJsonIn(text);
    if (!area) return editor.fly({ title: file.name, text });
    const corners = cornersOf(area);
    if (corners.length === 0) throw new Error(`${file.name} is GeoJSON, but has no shape in it.`);
    const { flight } = session;
    const isNear = ([lon, lat]: number[]): boolean =>
      flight !== undefined && Math.hypot(...flight.projection.toMeters(lon, lat)) < NEAR_M;
    if (flight && ["running", "paused"].includes(flight.status.state) && corners.some(isNear)) {
      await flight.command({ do: "add", zone: { area } });
      return notify(`Added the zones of ${file.name}.`);
    }
    const [lon, lat] = corners.reduce((south, corner) => (corner[1] < south[1] ? corner : south));
    const origin = { lat: +(lat - BESIDE_DEG).toFixed(6), lon };
    await editor.fly({
      title: file.name,
      text: JSON.stringify({ origin, zones: [{ area }] }, null, 2),
    });
  };
  const openAll = (files: File[]): void =>
    attempt(async () => {
      for (const file of files) await open(file);
    });

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dropping");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    openAll([...event.dataTransfer.files]);
  });
  const input = byId("file", HTMLInputElement);
  byId("open").onclick = () => input.click();
  input.onchange = () => {
    openAll([...(input.files ?? [])]);
    input.value = "";
  };
}

/** Windows tools write UTF-16, which shows in its mark or in the zero bytes of its first letter. */
function decode(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const encoding =
    first === 0xfe || first === 0
      ? "utf-16be"
      : first === 0xff || second === 0
        ? "utf-16le"
        : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}

/** No mission has a `type`. */
function geoJsonIn(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return value instanceof Object && "type" in value ? value : undefined;
  } catch {
    return undefined;
  }
}

function cornersOf(value: unknown): number[][] {
  if (Array.isArray(value)) {
    return typeof value[0] === "number" ? [value as number[]] : value.flatMap(cornersOf);
  }
  if (!(value instanceof Object)) return [];
  const { features, geometry, geometries, coordinates } = value as Record<string, unknown>;
  return cornersOf(features ?? geometry ?? geometries ?? coordinates);
}
