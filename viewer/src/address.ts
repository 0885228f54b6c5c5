/** What the page's address says after its `#`. */

export interface Address {
  /** The id of a simulation to watch. */
  simulation?: string;
  /** The name of an example to fly. */
  example?: string;
  /** The id of a draft in this browser. It is flown, unless there is a simulation to watch. */
  mission?: string;
}

export function readAddress(): Address {
  const parts = [...new URLSearchParams(location.hash.slice(1))];
  return Object.fromEntries(parts.filter(([, value]) => value !== ""));
}

export function hashFor(address: Address): string {
  const parts = Object.entries(address).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(parts)}`;
}

export function writeAddress(address: Address): void {
  const hash = hashFor(address);
  if (hash !== (location.hash || "#")) history.replaceState(null, "", hash);
}
