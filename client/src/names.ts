/** The names behind the numbers in binary frames. */

/** An entry of the mission's `flocks`, or a spawn. */
export interface Entry {
  /** The number of its first copy. */
  flock: number;
  name: string;
  copies: number;
  user?: unknown;
}

export interface Appearance {
  shape: string;
  color: string;
  flockable: boolean;
}

export interface NamesMessage {
  /** Only in a connection's first message of names. */
  run?: string;
  flocks?: Entry[];
  ids?: { flock: number; number: number; id: string }[];
  looks?: (Appearance & { index: number })[];
}

export class Names {
  /** By the numbers in the column `looks`. */
  readonly looks: Appearance[] = [];
  /** By flock number: copies share their entry. */
  readonly entries: Entry[] = [];
  private readonly ids = new Map<string, string>();

  learn({ flocks = [], ids = [], looks = [] }: NamesMessage): void {
    for (const entry of flocks) {
      for (let copy = 0; copy < entry.copies; copy++) this.entries[entry.flock + copy] = entry;
    }
    for (const { flock, number, id } of ids) this.ids.set(`${flock}/${number}`, id);
    for (const item of looks) this.looks[item.index] = item;
  }

  /** A flock's name. */
  flock(flock: number): string {
    const entry = this.entries[flock];
    return entry.copies > 1 ? `${entry.name}-${flock - entry.flock + 1}` : entry.name;
  }

  /** A drone's id, as in GeoJSON. */
  drone(flock: number, number: number): string {
    return this.ids.get(`${flock}/${number}`) ?? `${this.flock(flock)}-${number}`;
  }
}
