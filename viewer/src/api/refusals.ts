/**
 * The server's refusals, for someone who pressed a button. The server writes for someone who wrote
 * JSON, so it names fields that this user has never seen.
 */

import { capitalized, length, spaced } from "../words";
import { Problem } from "./client";

/** By the last part of a field's path: what a message without a subject is about. */
const SUBJECTS: Partial<Record<string, string>> = {
  to: "that spot",
  at: "that spot",
  center: "that spot",
  area: "its outline",
};

const PHRASES: [RegExp, (...found: string[]) => string][] = [
  [
    /is ([\d.]+) m from the origin, but airspace\.radius_m is ([\d.]+)/,
    (_, far, radius) =>
      `is outside the airspace, which ends ${length(+radius)} from the origin and not ${length(+far)}`,
  ],
  [/airspace\.(\w+?)(?:_m)?\b/g, (_, limit) => `the airspace's ${limit}`],
  [/airframe\.max_speed_mps/g, () => "the top speed"],
  [/airframe\.min_speed_mps/g, () => "the least speed"],
  [/limits\.(\w+)/g, (_, limit) => `the server's limit on ${spaced(limit)}`],
  // Advice that takes JSON, a route of the API or a command that the page has no button for.
  [/(?:, or|;) [^;,]*(?:"\w+": |\/v1\/|spawn|select the|give it a route).*/, () => ""],
  // Other fields lose their unit. What is in quotes is a name of the user's, and stays.
  [
    /"[^"]*"|\b([a-z_]+)_(?:m|s|mps|deg|pct|hz)\b/g,
    (found, field) => (field ? `the ${spaced(field)}` : found),
  ],
];

/** One of the server's messages or warnings, which may start with a field's path. */
export function plainly(text: string): string {
  const [, path = "", message] = /^(?:([\w.[\]]+): )?(.*)$/s.exec(text) ?? [];
  const plain = PHRASES.reduce((said, [pattern, say]) => said.replace(pattern, say), message);
  const hasNoSubject = /^(is|are|has|must|needs|reaches|crosses|lies|would) /.test(plain);
  return hasNoSubject ? `${SUBJECTS[path.replace(/.*\./, "")] ?? "it"} ${plain}` : plain;
}

export function sentence(text: string): string {
  return capitalized(text).replace(/\.?$/, ".");
}

/** For `catch`: says what could not be done, such as "send them there", and why. */
export function couldNot(action: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof Problem) || error.status === 0) throw error;
    const reason =
      error.status === 404
        ? "the server no longer has this simulation"
        : error.message.split("\n").map(plainly).join("; ");
    throw new Error(sentence(`Could not ${action}: ${reason}`));
  };
}
