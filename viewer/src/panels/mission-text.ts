/** Finds and changes fields in a mission's text. JSON is read as the YAML that it also is. */

import { type Document, isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";

const isJson = (text: string): boolean => /^\s*[{/]/.test(text);

/** The server allows `//` comments in JSON. Blanks in their place keep every offset. */
function parse(text: string): Document {
  const blank = (found: string): string =>
    found.startsWith('"') ? found : " ".repeat(found.length);
  return parseDocument(isJson(text) ? text.replace(/"(?:\\.|[^"\\])*"|\/\/.*/g, blank) : text);
}

/** For each path such as `flocks[0].size`, its line from 1, or that of its nearest parent. */
export function linesOf(text: string, paths: string[]): number[] {
  const { contents } = parse(text);
  return paths.map((path) => {
    let [node, offset]: [unknown, number] = [contents, contents?.range?.[0] ?? 0];
    for (const step of path.match(/[^.[\]]+/g) ?? []) {
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && key.value === step)
        : undefined;
      const item: unknown = isSeq(node) ? node.items[+step] : pair?.key;
      if (!isNode(item)) break;
      [node, offset] = [pair ? pair.value : item, item.range?.[0] ?? offset];
    }
    return text.slice(0, offset).split("\n").length;
  });
}

/** The same mission at another origin. YAML keeps its comments. */
export function moved(text: string, lat: number, lon: number): string {
  const mission = parse(text);
  if (mission.errors.length > 0 || !isMap(mission.contents)) {
    throw new Error("The mission cannot be read, so its origin cannot be moved. See the editor.");
  }
  const spellings = ["lat", "lon", "lng", "latitude", "longitude", "type", "coordinates"];
  const origin = mission.get("origin");
  const holder = isMap(origin) ? origin : mission.contents;
  if (!isMap(origin)) mission.delete("origin");
  holder.items = holder.items.filter(({ key }) => !spellings.includes(String(key).toLowerCase()));
  holder.items.unshift(mission.createPair("lat", lat), mission.createPair("lon", lon));
  return isJson(text)
    ? `${JSON.stringify(mission.toJS(), null, 2)}\n`
    : mission.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** A mission's opening comment, or failing that what it holds. */
export function describe(text: string): string {
  const comment = /^(?:\s*(?:#|\/\/).*\n)+/.exec(text)?.[0].replace(/^\s*(#|\/\/) ?/gm, "");
  if (comment) return comment.replace(/\s+/g, " ").trim();
  const { drones = 25, flocks = [{ size: drones }] } = parse(text).toJS() as {
    drones?: number;
    flocks?: { size?: number; copies?: number }[];
  };
  const count = flocks.reduce((sum, { copies = 1 }) => sum + copies, 0);
  const total = flocks.reduce((sum, { size = 25, copies = 1 }) => sum + size * copies, 0);
  const among = count === 1 ? "one flock" : `${count.toLocaleString("en-US")} flocks`;
  return `${total.toLocaleString("en-US")} drones in ${among}.`;
}
