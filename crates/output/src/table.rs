//! Reports as typed columns, for Parquet and for programs that want no text. The columns are the
//! CSV's, and each number is the one that the CSV's digits stand for.

use swarmtrack_geodesy::LocalFrame;
use swarmtrack_model::{Appearance, FieldSource, FieldValue, Property, Sample};

use crate::document::Sink;
use crate::encoder::{Batch, Encoder, Output};
use crate::rounding::{PER_DEG, PER_M, RoundedState, Rounding};
use crate::time::TimeFormatter;
use crate::{Error, Field, Frame, Options, Per};

/// A table is handed on once it has this many rows, which take about 12 MB.
const FULL_ROWS: usize = 128 * 1024;

/// Some reports, column by column.
#[derive(Clone, Debug)]
pub struct Table {
    /// In the CSV's order. Each has a value for every row.
    pub columns: Vec<Column>,
    /// How many reports it holds.
    pub row_count: usize,
    rounding: Rounding,
}

/// One value of every report in a table.
#[derive(Clone, Debug)]
pub struct Column {
    /// The CSV's heading.
    pub name: &'static str,
    /// A row whose value is missing holds zero, false or empty text.
    pub values: Values,
    /// The rows in which a fault left the value out, in order.
    pub missing_rows: Vec<usize>,
    pub(crate) content: Content,
}

/// A column's values, by their type.
#[derive(Clone, Debug)]
pub enum Values {
    /// Unix milliseconds.
    Time(Vec<i64>),
    /// Ids and counts.
    Integer(Vec<i64>),
    /// Quantities.
    Number(Vec<f64>),
    /// True or false.
    Flag(Vec<bool>),
    /// Row `n` is `text[offsets[n]..offsets[n + 1]]`.
    Text {
        /// All rows, joined.
        text: String,
        /// One more than there are rows.
        offsets: Vec<usize>,
    },
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Time,
    Seq,
    Drone,
    Flock,
    /// The latitude, or the northing in a projected `crs`.
    Y,
    X,
    Height,
    Speed,
    Course,
    DroneCount,
    Radius,
    Field(Field),
}

/// The columns that these options give, each with its heading.
pub(crate) fn layout(options: &Options) -> Vec<(&'static str, Content)> {
    let is_projected = options.crs.is_some_and(|crs| !crs.is_geographic);
    let (y, x) = if is_projected { ("y", "x") } else { ("lat", "lon") };
    let mut columns = vec![("time", Content::Time), ("seq", Content::Seq)];
    if options.per == Per::Drone {
        columns.push(("drone", Content::Drone));
    }
    columns.extend([
        ("flock", Content::Flock),
        (y, Content::Y),
        (x, Content::X),
        ("alt_m", Content::Height),
        ("speed_mps", Content::Speed),
        ("course_deg", Content::Course),
    ]);
    if options.per == Per::Flock {
        columns.extend([("drone_count", Content::DroneCount), ("radius_m", Content::Radius)]);
    }
    columns.extend(options.fields.iter().map(|&field| (field.keyword(), Content::Field(field))));
    columns
}

impl Table {
    /// A table with the columns that these options give, and no rows.
    pub(crate) fn new(options: &Options) -> Self {
        let columns = layout(options).into_iter().map(|(name, content)| Column::new(name, content));
        Self { columns: columns.collect(), row_count: 0, rounding: Rounding::new(options) }
    }

    /// The rows of one sample.
    pub fn of_sample(
        options: &Options,
        local: &LocalFrame,
        start_unix_ms: i64,
        sample: &Sample,
    ) -> Result<Self, Error> {
        let frame = &Frame::new(local, sample)?;
        let rows = &Vec::from_iter(0..sample.drones.len());
        let mut table = Self::new(options);
        table.append(&Batch { frame, rows, start_unix_ms, taken_unix_ms: &[] })?;
        Ok(table)
    }

    pub(crate) fn append(&mut self, batch: &Batch<'_>) -> Result<(), Error> {
        let mut states = Vec::with_capacity(batch.rows.len());
        for &row in batch.rows {
            let provenance = batch.frame.provenance(row);
            let start_unix_ms = batch.unix_ms(row).saturating_sub_unsigned(provenance.t_ms);
            TimeFormatter::new(start_unix_ms).check(provenance.t_ms)?;
            let state = self.rounding.state(batch.frame, row);
            states.push(self.rounding.in_crs(state, provenance.is_swapped)?);
        }
        for column in &mut self.columns {
            column.append(batch, &states, self.row_count)?;
        }
        self.row_count += batch.rows.len();
        Ok(())
    }

    pub(crate) fn is_full(&self) -> bool {
        self.row_count >= FULL_ROWS
    }

    /// Moves its rows into a table of their own.
    pub(crate) fn take(&mut self) -> Self {
        let columns = self.columns.iter().map(|it| Column::new(it.name, it.content)).collect();
        std::mem::replace(self, Self { columns, row_count: 0, rounding: self.rounding })
    }
}

impl Column {
    fn new(name: &'static str, content: Content) -> Self {
        let text = || Values::Text { text: String::new(), offsets: vec![0] };
        let values = match content {
            Content::Time => Values::Time(Vec::new()),
            Content::Seq | Content::DroneCount => Values::Integer(Vec::new()),
            Content::Drone | Content::Flock => text(),
            Content::Y
            | Content::X
            | Content::Height
            | Content::Speed
            | Content::Course
            | Content::Radius => Values::Number(Vec::new()),
            Content::Field(field) => match field.source() {
                FieldSource::Number { .. } => Values::Number(Vec::new()),
                FieldSource::Integer(_) => Values::Integer(Vec::new()),
                FieldSource::Flag(_) => Values::Flag(Vec::new()),
                FieldSource::Word { .. } => text(),
                FieldSource::Appearance(read) => match read(&Appearance::default()) {
                    FieldValue::Flag(_) => Values::Flag(Vec::new()),
                    _ => text(),
                },
            },
        };
        Self { name, values, missing_rows: Vec::new(), content }
    }

    /// For each of the table's rows, whether it has a value.
    pub fn presence(&self, row_count: usize) -> Vec<bool> {
        let mut is_present = vec![true; row_count];
        self.missing_rows.iter().for_each(|&row| is_present[row] = false);
        is_present
    }

    /// Adds a value for each row of the batch. `first_row` is where they start in the table.
    fn append(
        &mut self,
        batch: &Batch<'_>,
        states: &[RoundedState],
        first_row: usize,
    ) -> Result<(), Error> {
        let (frame, values) = (batch.frame, &mut self.values);
        let omitted_by = self.content.property().filter(|_| frame.is_faulty());
        let mut name = String::new();
        for (index, (&row, state)) in batch.rows.iter().zip(states).enumerate() {
            if omitted_by.is_some_and(|it| frame.provenance(row).missing.contains(it)) {
                self.missing_rows.push(first_row + index);
                values.push_placeholder();
                continue;
            }
            let drone = frame.drones()[row];
            match self.content {
                Content::Time => values.push_integer(batch.unix_ms(row)),
                Content::Seq => values.push_integer(frame.provenance(row).seq.cast_signed()),
                Content::Drone => {
                    name.clear();
                    frame.roster.write_drone_name(drone, &mut name);
                    values.push_text(&name);
                }
                Content::Flock => {
                    // The drones of a flock are in consecutive rows.
                    let last = index.checked_sub(1).map(|it| frame.drones()[batch.rows[it]].flock);
                    if last != Some(drone.flock) || omitted_by.is_some() {
                        name.clear();
                        frame.roster.write_flock_name(drone.flock, &mut name);
                    }
                    values.push_text(&name);
                }
                Content::Y => values.push_number(state.lat, PER_DEG),
                Content::X => values.push_number(state.lon, PER_DEG),
                Content::Height => values.push_number(state.height, PER_M),
                Content::Speed => values.push_number(state.speed.into(), 100),
                Content::Course => values.push_number(state.course.into(), 10),
                Content::DroneCount => {
                    values.push_integer(frame.extent(row).map_or(1, |it| it.drone_count.into()));
                }
                Content::Radius => {
                    values.push_number(frame.extent(row).map_or(0, |it| it.radius_cm), 100);
                }
                Content::Field(field) => values.push_field(frame.field(field, row)?),
            }
        }
        Ok(())
    }
}

impl Content {
    /// The name by which a fault can leave it out.
    fn property(self) -> Option<Property> {
        match self {
            Self::Time => Some(Property::Time),
            Self::Drone => Some(Property::Drone),
            Self::Flock => Some(Property::Flock),
            Self::Height => Some(Property::AltM),
            Self::Speed => Some(Property::SpeedMps),
            Self::Course => Some(Property::CourseDeg),
            Self::Field(field) => Some(field.into()),
            Self::Seq | Self::Y | Self::X | Self::DroneCount | Self::Radius => None,
        }
    }
}

const SAME_TYPE: &str = "a column's type follows from its content";

impl Values {
    fn push_integer(&mut self, value: i64) {
        let (Self::Time(values) | Self::Integer(values)) = self else {
            unreachable!("{SAME_TYPE}")
        };
        values.push(value);
    }

    /// Dividing gives the same number as parsing the digits would. Multiplying by 0.01 does not.
    fn push_number(&mut self, units: i64, units_in_one: i64) {
        let Self::Number(values) = self else { unreachable!("{SAME_TYPE}") };
        values.push(units as f64 / units_in_one as f64);
    }

    fn push_text(&mut self, value: &str) {
        let Self::Text { text, offsets } = self else { unreachable!("{SAME_TYPE}") };
        text.push_str(value);
        offsets.push(text.len());
    }

    fn push_field(&mut self, value: FieldValue<'_>) {
        match value {
            FieldValue::Number { units, decimals } => self.push_number(units, 10_i64.pow(decimals)),
            FieldValue::Integer(value) => self.push_integer(value.cast_signed()),
            FieldValue::Word(word) => self.push_text(word),
            FieldValue::Flag(flag) => {
                let Self::Flag(values) = self else { unreachable!("{SAME_TYPE}") };
                values.push(flag);
            }
        }
    }

    fn push_placeholder(&mut self) {
        match self {
            Self::Time(values) | Self::Integer(values) => values.push(0),
            Self::Number(values) => values.push(0.0),
            Self::Flag(values) => values.push(false),
            Self::Text { text, offsets } => offsets.push(text.len()),
        }
    }
}

/// Takes each table of a flight, in order.
pub type TableReceiver = Box<dyn FnMut(Table) + Send>;

/// Hands on a table whenever one is full, and a last one, which may have no rows.
pub(crate) struct TableEncoder {
    pub table: Table,
    pub receive: TableReceiver,
}

impl Encoder for TableEncoder {
    fn encode(&mut self, batch: &Batch<'_>, _: &mut Output) -> Result<(), Error> {
        if self.table.is_full() {
            (self.receive)(self.table.take());
        }
        self.table.append(batch)
    }

    fn end_sector(&mut self, is_last: bool, _: &mut Sink<'_>) -> Result<(), Error> {
        if is_last {
            (self.receive)(self.table.take());
        }
        Ok(())
    }
}
