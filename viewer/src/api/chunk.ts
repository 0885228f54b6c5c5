/** Reads one message of the socket's binary encoding, without copying. See docs/reference/live.md. */

const MAGIC = 0x31545753; // "SWT1"
const HAS_DETAILS = 1;

export interface Chunk {
  count: number;
  index: number;
  chunks: number;
  frame: number;
  t_s: number;
  unix_ms: number;
  /** Longitude, latitude and ellipsoidal height. */
  places: Float64Array;
  flock: Uint32Array;
  number: Uint32Array;
  speed_mps: Float32Array;
  course_deg: Float32Array;
  climb_mps: Float32Array;
  details?: { group: Uint32Array; looks: Uint32Array; relief: Float32Array; leader: Uint8Array };
}

export function readChunk(buffer: ArrayBuffer): Chunk {
  const head = new DataView(buffer);
  const word = (at: number): number => head.getUint32(at, true);
  if (word(0) !== MAGIC) throw new Error("The server sent a frame in an unknown encoding.");
  const count = word(8);
  let offset = word(4);
  const next = (bytes: number): number => (offset += bytes * count) - bytes * count;
  const whole = (): Uint32Array => new Uint32Array(buffer, next(4), count);
  const real = (): Float32Array => new Float32Array(buffer, next(4), count);
  const byte = (): Uint8Array => new Uint8Array(buffer, next(1), count);
  return {
    count,
    index: word(12),
    chunks: word(16),
    frame: head.getFloat64(32, true),
    t_s: head.getFloat64(40, true),
    unix_ms: head.getFloat64(48, true),
    places: new Float64Array(buffer, next(24), count * 3),
    flock: whole(),
    number: whole(),
    speed_mps: real(),
    course_deg: real(),
    climb_mps: real(),
    details:
      word(20) & HAS_DETAILS
        ? { group: whole(), looks: whole(), relief: real(), leader: byte() }
        : undefined,
  };
}
