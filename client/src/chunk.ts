/** Reads one message of the binary encoding, without copying. docs/reference/live.md has the layout. */

const MAGIC = 0x31545753; // "SWT1"
const HAS_DETAILS = 1;
const HAS_FAULTS = 2;
const HAS_STATUS = 4;

/** The words for the numbers in the column `mode`. */
export const MODES = [
  "ground",
  "takeoff",
  "route",
  "pattern",
  "roam",
  "follow",
  "hold",
  "return",
  "landing",
  "emergency",
] as const;

/** Some rows of a binary frame, as columns. */
export interface Chunk {
  /** The number of rows. */
  count: number;
  /** Three numbers for each row: longitude, latitude and height. */
  position: Float64Array;
  /** With `number`, it identifies a drone. `Names` has the words for both. */
  flock: Uint32Array;
  number: Uint32Array;
  speed_mps: Float32Array;
  course_deg: Float32Array;
  climb_mps: Float32Array;
  details?: {
    group: Uint32Array;
    looks: Uint32Array;
    drag_relief: Float32Array;
    leader: Uint8Array;
  };
  /** Only if the rows have been through faults: each report's own sample and time. */
  faults?: { seq: Float64Array; unix_ms: Float64Array };
  /** Only if the socket's `fields` name one of these. `mode` is a position in `MODES`. */
  status?: { battery_pct: Float32Array; mode: Uint8Array };
}

export interface Header {
  chunk: number;
  chunks: number;
  frame: number;
  t_s: number;
  unix_ms: number;
  skipped: number;
  lag_ms: number;
}

export function readChunk(buffer: ArrayBuffer): [Header, Chunk] {
  const head = new DataView(buffer);
  const word = (at: number): number => head.getUint32(at, true);
  const double = (at: number): number => head.getFloat64(at, true);
  if (word(0) !== MAGIC) throw new Error("the server sent a frame in an unknown encoding");
  const [count, flags] = [word(8), word(20)];
  let end = word(4);
  /** Where the next column starts. Every column is aligned for its type. */
  const take = (bytes: number, width = 1): number => {
    const start = Math.ceil(end / bytes) * bytes;
    end = start + bytes * width * count;
    return start;
  };
  const u8 = (): Uint8Array => new Uint8Array(buffer, take(1), count);
  const u32 = (): Uint32Array => new Uint32Array(buffer, take(4), count);
  const f32 = (): Float32Array => new Float32Array(buffer, take(4), count);
  const f64 = (width = 1): Float64Array => new Float64Array(buffer, take(8, width), width * count);
  const chunk: Chunk = {
    count,
    position: f64(3),
    flock: u32(),
    number: u32(),
    speed_mps: f32(),
    course_deg: f32(),
    climb_mps: f32(),
  };
  if (flags & HAS_DETAILS) {
    chunk.details = { group: u32(), looks: u32(), drag_relief: f32(), leader: u8() };
  }
  if (flags & HAS_FAULTS) chunk.faults = { seq: f64(), unix_ms: f64() };
  if (flags & HAS_STATUS) {
    end = Math.ceil(end / 8) * 8;
    chunk.status = { battery_pct: f32(), mode: u8() };
  }
  const header = {
    chunk: word(12),
    chunks: word(16),
    lag_ms: word(24),
    frame: double(32),
    t_s: double(40),
    unix_ms: double(48),
    skipped: double(56),
  };
  return [header, chunk];
}
