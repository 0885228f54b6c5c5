//! GeoParquet 1.1: the CSV's columns with their types, and each report's point as well-known binary.
//!
//! Only one row group is held at a time. What grows with the file is its footer, by a few
//! kilobytes for each row group.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as PhysicalType};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::Type;
use serde_json::{Value, json};
use swarmtrack_geodesy::epsg::Crs;

use super::{FileContext, FileEncoders, FileSpec, PointsSpec};
use crate::Error;
use crate::document::Sink;
use crate::encoder::{Batch, Encoder, Output};
use crate::table::{Column, Content, Table, Values};

pub(super) const FILE: FileSpec = FileSpec {
    has_columns: true,
    media_type_aliases: &["application/x-parquet"],
    ..FileSpec::new(
        "application/vnd.apache.parquet",
        &["parquet", "geoparquet"],
        FileEncoders::Points(PointsSpec {
            keeps_state: true,
            ..PointsSpec::stateless(|context| Box::new(ParquetEncoder::new(context)))
        }),
    )
};

const GEOMETRY: &str = "geometry";

/// The name of each kind of point in GeoParquet, and its code in well-known binary.
const POINT: (&str, u32) = ("Point", 1);
const POINT_Z: (&str, u32) = ("Point Z", 1001);

type RowGroup<'a> = SerializedRowGroupWriter<'a, Vec<u8>>;

struct ParquetEncoder {
    /// The rows of the next row group.
    table: Table,
    /// It writes into memory, from where the bytes are taken after each row group.
    writer: SerializedFileWriter<Vec<u8>>,
    crs: Option<Crs>,
    /// A report whose height a fault left out is a plain point.
    geometry_types: BTreeSet<&'static str>,
}

impl Encoder for ParquetEncoder {
    fn encode(&mut self, batch: &Batch<'_>, output: &mut Output) -> Result<(), Error> {
        self.table.append(batch)?;
        if self.table.is_full() {
            self.write_row_group()?;
        }
        self.writer.flush().map_err(Error::Write)?;
        output.messages.push(self.take_bytes());
        Ok(())
    }

    fn end_sector(&mut self, is_last: bool, sink: &mut Sink<'_>) -> Result<(), Error> {
        if !is_last {
            return Ok(());
        }
        if self.table.row_count > 0 {
            self.write_row_group()?;
        }
        let metadata = KeyValue::new("geo".into(), self.geo_metadata()?.to_string());
        self.writer.append_key_value_metadata(metadata);
        self.writer.finish()?;
        sink.write(&self.take_bytes())
    }
}

impl ParquetEncoder {
    fn new(FileContext { options, .. }: &FileContext) -> Self {
        let table = Table::new(options);
        let writer = open(&table).expect("the schema is valid, and memory can be written");
        Self { table, writer, crs: options.crs, geometry_types: BTreeSet::new() }
    }

    fn take_bytes(&mut self) -> Bytes {
        std::mem::take(self.writer.inner_mut()).into()
    }

    fn write_row_group(&mut self) -> Result<(), ParquetError> {
        let table = self.table.take();
        let points = self.points(&table);
        let mut group = self.writer.next_row_group()?;
        for column in table.columns {
            let is_present = &column.presence(table.row_count);
            match column.values {
                Values::Time(values) | Values::Integer(values) => {
                    write_column::<Int64Type>(&mut group, values, is_present)?;
                }
                Values::Number(values) => {
                    write_column::<DoubleType>(&mut group, values, is_present)?
                }
                Values::Flag(values) => write_column::<BoolType>(&mut group, values, is_present)?,
                Values::Text { text, offsets } => {
                    let values = slices(text.into_bytes(), &offsets);
                    write_column::<ByteArrayType>(&mut group, values, is_present)?;
                }
            }
        }
        write_column::<ByteArrayType>(&mut group, points, &vec![true; table.row_count])?;
        group.close().map(drop)
    }

    /// Each row's position, as little-endian well-known binary.
    fn points(&mut self, table: &Table) -> Vec<ByteArray> {
        let [(x, _), (y, _), (z, heights)] =
            [Content::X, Content::Y, Content::Height].map(|content| {
                match table.columns.iter().find(|column| column.content == content) {
                    Some(column @ Column { values: Values::Number(numbers), .. }) => {
                        (numbers, column)
                    }
                    _ => unreachable!("every table has a position"),
                }
            });
        let (mut bytes, mut offsets) = (Vec::new(), vec![0]);
        for (row, has_height) in heights.presence(table.row_count).into_iter().enumerate() {
            let ((name, code), axes) = if has_height { (POINT_Z, 3) } else { (POINT, 2) };
            self.geometry_types.insert(name);
            bytes.push(1);
            bytes.extend(code.to_le_bytes());
            [x, y, z][..axes].iter().for_each(|axis| bytes.extend(axis[row].to_le_bytes()));
            offsets.push(bytes.len());
        }
        slices(bytes, &offsets)
    }

    /// Without a `crs`, readers take the coordinates for longitude and latitude on WGS 84.
    fn geo_metadata(&self) -> Result<Value, Error> {
        let mut column = json!({"encoding": "WKB", "geometry_types": self.geometry_types});
        if let Some(crs) = self.crs {
            let definition = serde_json::from_str(&crs.to_projjson()?);
            column["crs"] = definition.expect("PROJ's JSON was parsed when the system was named");
        }
        Ok(json!({"version": "1.1.0", "primary_column": GEOMETRY, "columns": {GEOMETRY: column}}))
    }
}

/// Starts a file with the table's columns and the geometry.
fn open(table: &Table) -> Result<SerializedFileWriter<Vec<u8>>, ParquetError> {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        // Indexes of pages would be kept in memory until the end of the file.
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_column_statistics_enabled(GEOMETRY.into(), EnabledStatistics::None)
        .set_column_dictionary_enabled(GEOMETRY.into(), false);
    let mut fields = Vec::new();
    for Column { name, values, content, .. } in &table.columns {
        if matches!(content, Content::X | Content::Y) {
            // Coordinates seldom repeat.
            properties = properties.set_column_dictionary_enabled((*name).into(), false);
        }
        fields.push(match values {
            Values::Time(_) => field(
                name,
                PhysicalType::INT64,
                Some(LogicalType::timestamp(true, TimeUnit::MILLIS)),
            ),
            Values::Integer(_) => field(name, PhysicalType::INT64, None),
            Values::Number(_) => field(name, PhysicalType::DOUBLE, None),
            Values::Flag(_) => field(name, PhysicalType::BOOLEAN, None),
            Values::Text { .. } => field(name, PhysicalType::BYTE_ARRAY, Some(LogicalType::String)),
        }?);
    }
    fields.push(field(GEOMETRY, PhysicalType::BYTE_ARRAY, None)?);
    let schema = Type::group_type_builder("reports").with_fields(fields).build()?;
    SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())
}

fn field(
    name: &str,
    physical: PhysicalType,
    logical: Option<LogicalType>,
) -> Result<Arc<Type>, ParquetError> {
    let builder = Type::primitive_type_builder(name, physical).with_logical_type(logical);
    builder.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
}

/// Cuts bytes into values that share their memory.
fn slices(bytes: Vec<u8>, offsets: &[usize]) -> Vec<ByteArray> {
    let bytes = Bytes::from(bytes);
    offsets.windows(2).map(|ends| bytes.slice(ends[0]..ends[1]).into()).collect()
}

/// Parquet stores only the values that are present, and for each row a level that says whether it has one.
fn write_column<T: DataType>(
    group: &mut RowGroup<'_>,
    mut values: Vec<T::T>,
    is_present: &[bool],
) -> Result<(), ParquetError> {
    let mut rows = is_present.iter();
    values.retain(|_| rows.next() == Some(&true));
    let levels = Vec::from_iter(is_present.iter().copied().map(i16::from));
    let mut column = group.next_column()?.expect("the schema has the table's columns");
    column.typed::<T>().write_batch(&values, Some(&levels), None)?;
    column.close()
}
