//! An output buffer that formats numbers quickly.

/// The most bytes that one [`Appender`] may write.
const APPEND_BYTES: usize = 128;

/// A growing buffer. It keeps spare bytes past its end, so that digits can be copied a whole word at
/// a time. Whatever a copy writes past the new end is overwritten by the next item.
#[derive(Clone, Debug, Default)]
pub(crate) struct Buffer {
    bytes: Vec<u8>,
    len: usize,
}

impl Buffer {
    /// What has been written.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Empties it and keeps its memory.
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends bytes as they are.
    #[inline(always)]
    pub fn push(&mut self, bytes: &[u8]) {
        self.room(bytes.len()).copy_from_slice(bytes);
        self.len += bytes.len();
    }

    /// Appends a JSON string.
    pub fn push_quoted(&mut self, word: &str) {
        self.push(b"\"");
        if needs_escapes(word) {
            self.push(escaped(word).as_bytes());
        } else {
            self.push(word.as_bytes());
        }
        self.push(b"\"");
    }

    /// Puts a member, with its comma, at the end of the JSON object that was just closed.
    pub fn add_member(&mut self, member: &str) {
        self.len -= 1;
        self.push(member.as_bytes());
        self.push(b"}");
    }

    /// Appends a few short items with one check for room.
    #[inline(always)]
    pub fn write(&mut self, items: impl FnOnce(&mut Appender<'_>)) {
        let room = self.room(2 * APPEND_BYTES).try_into().expect("the room has the size asked for");
        let mut out = Appender { room, len: 0 };
        items(&mut out);
        debug_assert!(out.len <= APPEND_BYTES);
        self.len += out.len;
    }

    /// Appends short items between commas. With `follows`, a comma also comes before the first.
    #[inline(always)]
    pub fn write_list<T>(
        &mut self,
        items: &[T],
        follows: bool,
        write: impl Fn(&T, &mut Appender<'_>),
    ) {
        if items.is_empty() {
            return;
        }
        if follows {
            self.push(b",");
        }
        for some in items.chunks(32) {
            let (rest, mut len) = (self.room((some.len() + 2) * APPEND_BYTES), 0);
            for item in some {
                let room = rest[len..].first_chunk_mut().expect("no item outgrows an appender");
                let mut out = Appender { room, len: 0 };
                write(item, &mut out);
                out.put(b",");
                len += out.len;
            }
            self.len += len;
        }
        self.len -= 1;
    }

    #[inline(always)]
    fn room(&mut self, size: usize) -> &mut [u8] {
        if self.bytes.len() < self.len + size {
            self.grow(size);
        }
        &mut self.bytes[self.len..self.len + size]
    }

    /// Zeroes little more than is needed, so unused pages stay untouched. The capacity still doubles.
    #[cold]
    fn grow(&mut self, size: usize) {
        self.bytes.resize(self.len + size + self.len.min(16 << 10), 0);
    }
}

pub(crate) fn needs_escapes(name: &str) -> bool {
    name.bytes().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\'))
}

/// The inside of a JSON string.
pub(crate) fn escaped(name: &str) -> String {
    let quoted = serde_json::Value::from(name).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// The three digits of each number under 1,000. Both tables are padded to a power of two, so that
/// a mask stands in for the bounds check.
static TRIPLES: [[u8; 4]; 1024] = {
    let mut table = [[0; 4]; 1024];
    let mut n = 0;
    while n < 1000 {
        table[n] = [b'0' + (n / 100) as u8, b'0' + (n / 10 % 10) as u8, b'0' + (n % 10) as u8, 0];
        n += 1;
    }
    table
};

/// The same digits without leading zeros, then a decimal point. The last byte counts the digits.
static WHOLES: [[u8; 8]; 1024] = {
    let mut table = [[0; 8]; 1024];
    let mut n = 0;
    while n < 1000 {
        table[n] = match TRIPLES[n] {
            [b'0', b'0', c, _] => [c, b'.', 0, 0, 0, 0, 0, 1],
            [b'0', b, c, _] => [b, c, b'.', 0, 0, 0, 0, 2],
            [a, b, c, _] => [a, b, c, b'.', 0, 0, 0, 3],
        };
        n += 1;
    }
    table
};

/// Writes at the end of a [`Buffer`].
pub(crate) struct Appender<'a> {
    room: &'a mut [u8; 2 * APPEND_BYTES],
    len: usize,
}

impl Appender<'_> {
    #[inline(always)]
    pub fn put<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.put_first(bytes, N);
    }

    #[inline(always)]
    fn put_first<const N: usize>(&mut self, bytes: &[u8; N], count: usize) {
        // The remainder changes nothing, but proves to the compiler that the store is in bounds.
        let at = self.len % APPEND_BYTES;
        self.room[at..at + N].copy_from_slice(bytes);
        self.len += count;
    }

    /// The last `count` of the three digits of a number under 1,000.
    #[inline(always)]
    pub fn digits(&mut self, value: u32, count: usize) {
        let word = u32::from_le_bytes(TRIPLES[value as usize]) >> (8 * (3 - count));
        self.put_first(&word.to_le_bytes(), count);
    }

    /// It leaves a decimal point just past the end, for [`Self::fixed`] to keep.
    #[inline(always)]
    pub fn unsigned(&mut self, value: u64) {
        if value < 1000 {
            let whole = u64::from_le_bytes(WHOLES[value as usize % 1024]);
            self.put_first(&whole.to_le_bytes(), (whole >> 56) as usize % 4);
        } else {
            std::hint::cold_path();
            let (digits, count) = long_digits(value);
            self.put_first(&digits, count);
        }
    }

    /// `value` over 10 to the `SCALE`, at most 9, cut off after `decimals` of those places.
    #[inline(always)]
    pub fn fixed<const SCALE: u32>(&mut self, value: i64, decimals: usize) {
        let one = 10_u64.pow(SCALE);
        if value < 0 {
            self.put(b"-");
        }
        self.unsigned(value.unsigned_abs() / one);
        let (at, triples) = (self.len % APPEND_BYTES + 1, SCALE.div_ceil(3));
        let mut rest = (value.unsigned_abs() % one) as u32 * 10_u32.pow(3 * triples - SCALE);
        for triple in 0..triples {
            let (unit, at) = (1000_u32.pow(triples - 1 - triple), at + 3 * triple as usize);
            self.room[at..at + 4].copy_from_slice(&TRIPLES[(rest / unit) as usize % 1024]);
            rest %= unit;
        }
        self.len += decimals + usize::from(decimals > 0);
    }
}

/// The digits of a number above zero, padded with decimal points, and how many they are.
#[inline(never)]
fn long_digits(mut value: u64) -> ([u8; 21], usize) {
    let count = value.ilog10() as usize + 1;
    let mut digits = [b'.'; 21];
    for digit in digits[..count].iter_mut().rev() {
        *digit = b'0' + (value % 10) as u8;
        value /= 10;
    }
    (digits, count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_the_standard_library_writes_them() {
        let (mut text, mut expected) = (Buffer::default(), String::new());
        for size in (0..14).flat_map(|power| [-1, 0, 1, 7].map(|more| 10_i64.pow(power) + more)) {
            for (value, decimals) in [(size, 4), (-size, 4), (size * 100, 2), (-size * 10_000, 0)] {
                text.write(|out| {
                    out.fixed::<4>(value, decimals);
                    out.put(b" ");
                    out.fixed::<9>(-size, 9);
                    out.put(b" ");
                });
                expected +=
                    &format!("{:.decimals$} {:.9} ", value as f64 / 1e4, -size as f64 / 1e9);
            }
        }
        text.write(|out| out.unsigned(u64::MAX));
        expected += &u64::MAX.to_string();
        assert_eq!(str::from_utf8(text.as_bytes()).unwrap(), expected);
    }
}
