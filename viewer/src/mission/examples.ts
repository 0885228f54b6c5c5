/** The example missions, which the server has built in. */

import type { Client } from "../api/client";
import { capitalized } from "../words";

const OPENING_EXAMPLE = "playground";

/** Other tools read these examples as strict JSON, so they have no comment to describe them. */
const JSON_DESCRIPTIONS: Partial<Record<string, string>> = {
  crossing: "Two flocks of 60 cross at right angles, and pass through each other without touching.",
  detour: "Multirotors leave a walled yard, and fixed wings fly the other way, past no-fly zones.",
  gap: "A flock narrows to pass through a gap between two no-fly zones.",
  load: "10,000 drones in 1,000 flocks roam over Paris for 30 s, to put a platform under load.",
  minimal: "The smallest mission states only an origin, and gets one roaming flock of 25.",
  "roaming-among-zones": "Flocks roam inside a concave boundary, and bank away from its zones.",
};

export interface Example {
  name: string;
  title: string;
  description: string;
  text: string;
}

/** The opening example comes first. */
export async function loadExamples(client: Client): Promise<Example[]> {
  const files = await client.json<{ file: string; text: string }[]>("viewer/missions.json");
  const examples = files.map(({ file, text }) => {
    const name = file.replace(/\.\w+$/, "");
    const comment = /^(?:#.*\n)+/.exec(text)?.[0].replace(/^# ?/gm, "");
    const description = comment?.replace(/\s+/g, " ").trim() ?? JSON_DESCRIPTIONS[name] ?? "";
    return { name, title: capitalized(name.replace(/[-_]/g, " ")), description, text };
  });
  const isOpening = ({ name }: Example): number => +(name === OPENING_EXAMPLE);
  return examples.sort((one, other) => isOpening(other) - isOpening(one));
}
