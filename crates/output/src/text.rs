//! Text that numbers go into quickly.

/// The most bytes that one [`Pen`] may write.
const PEN_BYTES: usize = 128;

/// A growing buffer of UTF-8. It keeps spare bytes past its end, so that digits can be stored a
/// word at a time and the surplus left behind.
#[derive(Clone, Debug, Default)]
pub struct Text {
    bytes: Vec<u8>,
    len: usize,
}

impl Text {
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

    /// Appends a few short items with one check for room.
    #[inline(always)]
    pub(crate) fn write(&mut self, items: impl FnOnce(&mut Pen<'_>)) {
        let room = self.room(2 * PEN_BYTES).try_into().expect("the room has the size asked for");
        let mut pen = Pen { room, len: 0 };
        items(&mut pen);
        debug_assert!(pen.len <= PEN_BYTES);
        self.len += pen.len;
    }

    #[inline(always)]
    fn room(&mut self, size: usize) -> &mut [u8] {
        if self.bytes.len() < self.len + size {
            self.grow(size);
        }
        &mut self.bytes[self.len..self.len + size]
    }

    /// Touches little more than is needed. The capacity underneath still doubles.
    #[cold]
    fn grow(&mut self, size: usize) {
        self.bytes.resize(self.len + size + self.len.min(16 << 10), 0);
    }
}

/// The digits of 0 to 999 with their leading zeros, and then how many are left without those.
static TRIPLES: [[u8; 4]; 1000] = {
    let mut table = [[0; 4]; 1000];
    let mut n = 0;
    while n < 1000 {
        let width = 1 + (n >= 10) as u8 + (n >= 100) as u8;
        let digits = [(n / 100) as u8, (n / 10 % 10) as u8, (n % 10) as u8];
        table[n] = [b'0' + digits[0], b'0' + digits[1], b'0' + digits[2], width];
        n += 1;
    }
    table
};

/// Writes at the end of a [`Text`].
pub(crate) struct Pen<'a> {
    room: &'a mut [u8; 2 * PEN_BYTES],
    len: usize,
}

impl Pen<'_> {
    #[inline(always)]
    pub fn put<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.put_first(bytes, N);
    }

    #[inline(always)]
    pub fn comma_if(&mut self, wanted: bool) -> &mut Self {
        self.put_first(b",", wanted.into());
        self
    }

    #[inline(always)]
    fn put_first<const N: usize>(&mut self, bytes: &[u8; N], count: usize) {
        // The remainder changes nothing, but proves to the compiler that the store is in bounds.
        let at = self.len % PEN_BYTES;
        self.room[at..at + N].copy_from_slice(bytes);
        self.len += count;
    }

    /// The last `count` of the three digits of a number under 1,000.
    #[inline(always)]
    pub fn digits(&mut self, value: u32, count: usize) {
        let word = u32::from_le_bytes(TRIPLES[value as usize]) >> (8 * (3 - count));
        self.put_first(&word.to_le_bytes(), count);
    }

    #[inline(always)]
    pub fn unsigned(&mut self, value: u64) {
        match TRIPLES.get(value as usize) {
            Some(&[.., width]) if value < 1000 => self.digits(value as u32, width.into()),
            _ => {
                let (digits, count) = long_digits(value);
                self.put_first(&digits, count);
            }
        }
    }

    /// `value` over 10 to the `SCALE`, at most 9, cut off after `decimals` of those places.
    #[inline(always)]
    pub fn fixed<const SCALE: u32>(&mut self, value: i64, decimals: usize) {
        let one = 10_u64.pow(SCALE);
        self.put_first(b"-", usize::from(value < 0));
        self.unsigned(value.unsigned_abs() / one);
        let end = self.len + decimals + usize::from(decimals > 0);
        self.put(b".");
        let triples = SCALE.div_ceil(3);
        let fraction = (value.unsigned_abs() % one) as u32 * 10_u32.pow(3 * triples - SCALE);
        for triple in (0..triples).rev() {
            self.digits(fraction / 1000_u32.pow(triple) % 1000, 3);
        }
        self.len = end;
    }
}

/// The digits of a number above zero, and how many they are.
fn long_digits(mut value: u64) -> ([u8; 20], usize) {
    let count = value.ilog10() as usize + 1;
    let mut digits = [0; 20];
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
        let (mut text, mut expected) = (Text::default(), String::new());
        for size in (0..14).flat_map(|power| [-1, 0, 1, 7].map(|more| 10_i64.pow(power) + more)) {
            for (value, decimals) in [(size, 4), (-size, 4), (size * 100, 2), (-size * 10_000, 0)] {
                text.write(|pen| {
                    pen.fixed::<4>(value, decimals);
                    pen.put(b" ");
                    pen.fixed::<9>(-size, 9);
                    pen.put(b" ");
                });
                expected +=
                    &format!("{:.decimals$} {:.9} ", value as f64 / 1e4, -size as f64 / 1e9);
            }
        }
        text.write(|pen| pen.unsigned(u64::MAX));
        expected += &u64::MAX.to_string();
        assert_eq!(str::from_utf8(text.as_bytes()).unwrap(), expected);
    }
}
