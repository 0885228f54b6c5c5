//! Rounds, stores and writes any field, by its type in the model's table. Nothing here names a field.
//!
//! Between a drone's row and the output, a value is a *code*: one integer that is cheap to store.
//! It is a number in units of its last decimal, or an index into a table of words or appearances.

use swarmtrack_model::{Appearances, DetailRow, FieldSource, FieldValue, Sample};

use crate::rounding::{Packed, RECORD_BYTES, RoundedExtent, nearest};
use crate::{Buffer, Error, Field, Options, Per};

#[inline(always)]
pub(crate) fn code_of(source: FieldSource, row: &DetailRow) -> i64 {
    match source {
        FieldSource::Number { decimals, read, .. } => {
            nearest(f64::from(read(row)) * f64::from(10_u32.pow(decimals)))
        }
        FieldSource::Integer(read) => read(row).cast_signed(),
        FieldSource::Flag(read) => read(row).into(),
        FieldSource::Word { read, .. } => read(row).into(),
        FieldSource::Appearance(_) => row.appearance.into(),
    }
}

#[inline(always)]
pub(crate) fn value_of(
    source: FieldSource,
    code: i64,
    appearances: &Appearances,
) -> FieldValue<'_> {
    match source {
        FieldSource::Number { decimals, .. } => FieldValue::Number { units: code, decimals },
        FieldSource::Integer(_) => FieldValue::Integer(code.cast_unsigned()),
        FieldSource::Flag(_) => FieldValue::Flag(code != 0),
        FieldSource::Word { words, .. } => FieldValue::Word(words[usize::from(code as u8)]),
        FieldSource::Appearance(read) => read(&appearances[code as u32 as usize]),
    }
}

/// Numbers and flags are the same in JSON and CSV. Words are not, so `write_word` writes those.
#[inline(always)]
pub(crate) fn write_value(
    value: FieldValue<'_>,
    text: &mut Buffer,
    write_word: impl Fn(&mut Buffer, &str),
) {
    match value {
        FieldValue::Number { units, decimals } => {
            text.write(|out| out.fixed::<3>(units * 10_i64.pow(3 - decimals), decimals as usize));
        }
        FieldValue::Integer(value) => text.write(|out| out.unsigned(value)),
        FieldValue::Flag(true) => text.push(b"true"),
        FieldValue::Flag(false) => text.push(b"false"),
        FieldValue::Word(word) => write_word(text, word),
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
    /// With `per=flock`, the last record holds the flock's size.
    pub extent_record: Option<usize>,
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

impl FieldLayout {
    pub fn new(options: &Options) -> Self {
        let is_appearance = |field: Field| matches!(field.source(), FieldSource::Appearance(_));
        let (mut slots, mut record_count, mut offset) = (Vec::<Slot>::new(), 0, RECORD_BYTES);
        for &field in &options.fields {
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
        let extent_record = (options.per == Per::Flock).then_some(record_count);
        record_count += usize::from(extent_record.is_some());
        Self { slots, extent_record, record_count }
    }

    /// Fills in one of the records of each row of a sample. The records start as zeros.
    pub fn pack(&self, record: usize, sample: &Sample, records: &mut [Packed]) {
        if Some(record) == self.extent_record {
            for (packed, extent) in records.iter_mut().zip(sample.extents.iter().flatten()) {
                *packed = RoundedExtent::of(extent).pack();
            }
        }
        for slot in self.slots.iter().filter(|slot| slot.record == record && !slot.is_reused) {
            slot.field.with_source(
                #[inline(always)]
                |source| {
                    for (row, packed) in records.iter_mut().enumerate() {
                        slot.set_code(packed, code_of(source, &sample.detail_row(row)));
                    }
                },
            );
        }
    }
}

impl Slot {
    /// Codes are moved as eight bytes, which is quicker than a copy of varying length. This is
    /// where those eight start, and how many of their bits are below the code and above it.
    #[inline(always)]
    fn window(&self) -> (usize, usize, usize) {
        let start = self.offset.min(RECORD_BYTES - 8);
        let below = 8 * (self.offset - start);
        (start, below, 64 - below - 8 * self.bytes)
    }

    #[inline(always)]
    fn set_code(&self, packed: &mut Packed, code: i64) {
        let (start, below, above) = self.window();
        let word = &mut packed[start..].as_chunks_mut().0[0];
        *word = (u64::from_le_bytes(*word) | code.cast_unsigned() << (below + above) >> above)
            .to_le_bytes();
    }

    /// Reads its code from its record.
    #[inline(always)]
    pub fn code(&self, packed: &Packed) -> i64 {
        let (start, below, above) = self.window();
        i64::from_le_bytes(packed[start..].as_chunks().0[0]) << above >> (below + above)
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
