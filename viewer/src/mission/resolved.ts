/** A resolved mission as text. `JSON.parse` would round a seed over 2⁵³, which is another flight. */

import { parse, stringify } from "lossless-json";

/** Changes fields at the top level, and leaves out those that are set to `undefined`. */
export function withFields(resolved: string, fields: object, indent?: number): string {
  return stringify({ ...(parse(resolved) as object), ...fields }, undefined, indent) ?? "";
}
