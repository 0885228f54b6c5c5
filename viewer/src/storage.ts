/** JSON in the browser's storage, which may be full, or blocked as it is in some iframes. */

class JsonStorage {
  constructor(private readonly area: () => Storage) {}

  read<Value>(key: string): Value | undefined {
    return this.tryTo((area) => (JSON.parse(area.getItem(key) ?? "null") as Value) ?? undefined);
  }

  /** Returns whether it was stored. */
  write(key: string, value: unknown): boolean {
    return this.tryTo((area) => (area.setItem(key, JSON.stringify(value)), true)) ?? false;
  }

  remove(key: string): void {
    this.tryTo((area) => area.removeItem(key));
  }

  keys(): string[] {
    return this.tryTo((area) => Object.keys(area)) ?? [];
  }

  private tryTo<Result>(use: (area: Storage) => Result): Result | undefined {
    try {
      return use(this.area());
    } catch {
      return undefined;
    }
  }
}

export const browserStorage = new JsonStorage(() => localStorage);
export const tabStorage = new JsonStorage(() => sessionStorage);

/** A word that no other tab or browser will choose. */
export function uniqueId(): string {
  const numbers = crypto.getRandomValues(new Uint32Array(2));
  return Array.from(numbers, (number) => number.toString(36)).join("");
}
