/** Reads a file of the user's: a mission, or whatever `/v1/import` makes of it. */

import { type Client, isRefusal } from "../api/client";
import type { Import, Waypoint } from "../api/types";
import { MissionText, isJson } from "./text";

/** More than a server takes by default, and little enough for the editor to hold. */
const LARGEST_BYTES = 32 * 2 ** 20;

/** Each line of a file takes a request of its own. */
const MOST_ROUTES = 20;

/** No zone or route file has one of these at its top level. */
const MISSION_FIELDS = ["origin", "lat", "latitude", "flocks", "drones", "duration_s", "seed"];

export interface MissionFile {
  name: string;
  text: string;
}

/** A file that gives parts of a mission. */
export interface PartsFile extends Omit<Import, "route"> {
  name: string;
  routes: Waypoint[][];
  /** What the drones on its routes do not steer for. */
  ignores?: string[];
}

export async function readFile(client: Client, file: File): Promise<MissionFile | PartsFile> {
  const { name } = file;
  if (file.size > LARGEST_BYTES) throw new Error(`${name} is larger than 32 MiB.`);
  const text = await textOf(file);
  if (!/\.ya?ml$/i.test(name) && !isMission(text.replaceAll("\0", ""))) {
    return importFile(client, file);
  }
  if (/[\0\uFFFD]/.test(text)) {
    throw new Error(`${name} is not UTF-8, nor UTF-16 with a byte order mark. Save it as UTF-8.`);
  }
  // A text area has only line feeds.
  return { name, text: text.replace(/\r\n?/g, "\n") };
}

/** Unlike `File.text`, a `FileReader` follows a byte order mark. */
function textOf(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Is it a folder?`));
    reader.readAsText(file);
  });
}

/** A mission with a syntax error counts too, so that the editor can show the error. */
function isMission(text: string): boolean {
  const names = MISSION_FIELDS.join("|");
  if (!isJson(text)) return new RegExp(`^["']?(${names})["']?\\s*:`, "im").test(text);
  try {
    // Much faster on a large zone file than the lenient parser below.
    return Object.keys(JSON.parse(text) as object).some((key) =>
      MISSION_FIELDS.includes(key.toLowerCase()),
    );
  } catch {
    const start = new MissionText(text.slice(0, 100_000));
    return MISSION_FIELDS.some((field) => start.has(field));
  }
}

async function importFile(client: Client, file: File): Promise<PartsFile> {
  // Without its type, since the server tells the format from the contents.
  const body = file.slice();
  const read = (query = ""): Promise<Import> => client.json(`v1/import${query}`, { body });
  const asksForIndex = (message: string): boolean => /route: .*"index"/.test(message);
  const whole = await read().catch((error: unknown): Import => {
    if (!isRefusal(error)) throw error;
    if (asksForIndex(error.message)) {
      return { area: null, boundary: null, route: null, warnings: [error.message] };
    }
    throw new Error(`${file.name} ${error.message.replace(/^the file:? /, "cannot be used: ")}`);
  });
  const { route, area, boundary } = whole;
  const warnings = whole.warnings.filter((warning) => !asksForIndex(warning));
  const routes = route ? [route] : [];
  // The file has several lines, and each becomes a route.
  const lineCount = Number(/route: has (\d+)/.exec(whole.warnings.find(asksForIndex) ?? "")?.[1]);
  for (let index = 0; index < Math.min(lineCount, MOST_ROUTES); index++) {
    try {
      const line = await read(`?index=${index}`);
      if (line.route) routes.push(line.route);
      warnings.push(...line.warnings);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      warnings.push(`line ${index + 1} is left out: ${error.message}`);
    }
  }
  if (lineCount > MOST_ROUTES) {
    warnings.push(`only the first ${MOST_ROUTES} of its ${lineCount} lines are flown`);
  }
  if (!area && !boundary && routes.length === 0) {
    throw new Error(`${file.name} cannot be used: ${whole.warnings.join("; ")}`);
  }
  return { name: file.name, area, boundary, routes, warnings: [...new Set(warnings)] };
}
