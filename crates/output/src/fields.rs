//! Rounds, stores and writes any field, by its type in the model's table. Nothing here names a field.
//!
//! Between a drone's row and the output, a value is a *code*: one integer that is cheap to store.
//! It is a number in units of its last decimal, or an index into a table of words or appearances.

use swarmtrack_model::{Appearance, DetailRow, FieldSource, FieldValue};

use crate::rounding::{Packed, RECORD_BYTES, nearest};
use crate::{Buffer, Error, Field};

#[inline]
pub(crate) fn code_of(field: Field, row: &DetailRow) -> i64 {
    match field.source() {
        FieldSource::Number { decimals, read, .. } => {
            nearest(f64::from(read(row)) * f64::from(10_u32.pow(decimals)))
        }
        FieldSource::Integer(read) => read(row).cast_signed(),
        FieldSource::Flag(read) => read(row).into(),
        FieldSource::Word { read, .. } => read(row).into(),
        FieldSource::Appearance(_) => row.appearance.into(),
    }
}

#[inline]
pub(crate) fn value_of(field: Field, code: i64, appearances: &[Appearance]) -> FieldValue<'_> {
    match field.source() {
        FieldSource::Number { decimals, .. } => FieldValue::Number { units: code, decimals },
        FieldSource::Integer(_) => FieldValue::Integer(code.cast_unsigned()),
        FieldSource::Flag(_) => FieldValue::Flag(code != 0),
        FieldSource::Word { words, .. } => FieldValue::Word(words[usize::from(code as u8)]),
        FieldSource::Appearance(read) => read(&appearances[code as u32 as usize]),
    }
}

#[inline]
pub(crate) fn write_json(value: FieldValue<'_>, text: &mut Buffer) {
    match value {
        FieldValue::Number { units, decimals } => {
            text.write(|out| out.fixed::<3>(units * 10_i64.pow(3 - decimals), decimals as usize));
        }
        FieldValue::Integer(value) => text.write(|out| out.unsigned(value)),
        FieldValue::Flag(true) => text.push(b"true"),
        FieldValue::Flag(false) => text.push(b"false"),
        FieldValue::Word(word) => text.push_quoted(word),
    }
}

/// Fails if a field needs details that the engine was not asked for.
#[inline]
pub(crate) fn check_recorded(field: Field, has_details: bool) -> Result<(), Error> {
    if has_details || !field.needs_details() {
        Ok(())
    } else {
        Err(Error::Unrecorded(field.keyword()))
    }
}

/// Where the codes of the requested fields are stored while a line waits. They are packed into as
/// many records as they need, each the size of a position, so the same store serves both.
#[derive(Clone, Debug)]
pub(crate) struct FieldLayout {
    /// In the order of the option `fields`.
    pub slots: Vec<Slot>,
    pub record_count: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub field: Field,
    pub record: usize,
    offset: usize,
    bytes: usize,
    /// All parts of the appearance have the same code, so they reuse the bytes of the first.
    is_reused: bool,
}

/// A record with spare bytes at its end, so that any code can be moved as eight bytes.
type Padded = [u8; RECORD_BYTES + 8];

impl FieldLayout {
    pub fn new(fields: &[Field]) -> Self {
        let is_appearance = |field: Field| matches!(field.source(), FieldSource::Appearance(_));
        let (mut slots, mut record_count, mut offset) = (Vec::<Slot>::new(), 0, RECORD_BYTES);
        for &field in fields {
            if is_appearance(field)
                && let Some(&first) = slots.iter().find(|slot| is_appearance(slot.field))
            {
                slots.push(Slot { field, is_reused: true, ..first });
                continue;
            }
            let bytes = match field.source() {
                FieldSource::Number { bytes, .. } => bytes,
                FieldSource::Integer(_) => 8,
                FieldSource::Flag(_) | FieldSource::Word { .. } => 1,
                FieldSource::Appearance(_) => 4,
            };
            if offset + bytes > RECORD_BYTES {
                (record_count, offset) = (record_count + 1, 0);
            }
            slots.push(Slot { field, record: record_count - 1, offset, bytes, is_reused: false });
            offset += bytes;
        }
        Self { slots, record_count }
    }

    /// One of the records of a drone's row.
    pub fn pack(&self, record: usize, row: &DetailRow) -> Packed {
        let mut padded = Padded::default();
        // Offsets rise, so each code overwrites the surplus bytes of the one before.
        for slot in self.slots.iter().filter(|slot| slot.record == record && !slot.is_reused) {
            padded[slot.offset..][..8].copy_from_slice(&code_of(slot.field, row).to_le_bytes());
        }
        padded.as_chunks().0[0]
    }
}

impl Slot {
    /// Reads its code from its record.
    #[inline]
    pub fn code(&self, packed: &Packed) -> i64 {
        let mut padded = Padded::default();
        padded[..RECORD_BYTES].copy_from_slice(packed);
        let surplus_bits = 64 - 8 * self.bytes;
        i64::from_le_bytes(padded[self.offset..].as_chunks().0[0]) << surplus_bits >> surplus_bits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_in_the_table_can_be_written_and_stored() {
        for (keyword, field) in Field::KEYWORDS {
            if let FieldSource::Number { decimals, bytes, .. } = field.source() {
                assert!((1..=3).contains(&decimals) && (1..=8).contains(&bytes), "{keyword}");
            }
        }
    }
}
