//! Lays a table's columns out as Arrow does, so that pyarrow uses the bytes as they are.

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use swarmtrack_output::table::{Column, Table, Values};

/// A column's name, the name of its type, and its buffers in Arrow's order. The first says which
/// rows have a value, and is `None` if all do.
type ArrowColumn<'py> = (&'static str, &'static str, Vec<Option<Bound<'py, PyBytes>>>);

/// The number of rows, and the columns.
pub type ArrowBatch<'py> = (usize, Vec<ArrowColumn<'py>>);

pub fn to_buffers(py: Python<'_>, table: Table) -> PyResult<ArrowBatch<'_>> {
    let columns = table.columns.iter().map(|column| arrow_column(py, column, table.row_count));
    Ok((table.row_count, columns.collect::<PyResult<_>>()?))
}

fn arrow_column<'py>(
    py: Python<'py>,
    column: &Column,
    row_count: usize,
) -> PyResult<ArrowColumn<'py>> {
    let (kind, buffers) = match &column.values {
        Values::Time(values) => ("time", vec![packed(py, values, i64::to_ne_bytes)?]),
        Values::Integer(values) => ("integer", vec![packed(py, values, i64::to_ne_bytes)?]),
        Values::Number(values) => ("number", vec![packed(py, values, f64::to_ne_bytes)?]),
        Values::Flag(values) => ("flag", vec![bitmap(py, values)?]),
        Values::Text { text, offsets } => {
            if i32::try_from(text.len()).is_err() {
                return Err(PyOverflowError::new_err(format!("{} is over 2 GB", column.name)));
            }
            let offsets = packed(py, offsets, |offset| (offset as i32).to_ne_bytes())?;
            ("text", vec![offsets, packed(py, text.as_bytes(), |byte| [byte])?])
        }
    };
    let has_gaps = !column.missing_rows.is_empty();
    let validity = has_gaps.then(|| bitmap(py, &column.presence(row_count))).transpose()?;
    Ok((column.name, kind, [validity].into_iter().chain(buffers.into_iter().map(Some)).collect()))
}

/// Unlike `PyBytes::new`, this raises `MemoryError` when memory runs out.
fn packed<'py, T: Copy, const SIZE: usize>(
    py: Python<'py>,
    values: &[T],
    to_bytes: impl Fn(T) -> [u8; SIZE],
) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, values.len() * SIZE, |bytes| {
        let places = bytes.as_chunks_mut().0.iter_mut();
        places.zip(values).for_each(|(place, &value)| *place = to_bytes(value));
        Ok(())
    })
}

/// A bit for each flag, from the lowest bit of each byte.
fn bitmap<'py>(py: Python<'py>, flags: &[bool]) -> PyResult<Bound<'py, PyBytes>> {
    let byte = |flags: &[bool]| [flags.iter().rfold(0, |byte, &flag| byte << 1 | u8::from(flag))];
    packed(py, &Vec::from_iter(flags.chunks(8)), byte)
}
