//! GeoJSON: one FeatureCollection, a sequence of Features, or the messages of a feed or a socket.

mod feature;
mod framing;
mod line;
mod point;
mod socket;

use self::framing::{Framing, Layout};
use self::line::LineEncoder;
use self::point::{PointEncoder, PointWriter};
pub(super) use self::socket::SOCKET;
pub use self::socket::WrittenPoints;
use super::{FileContext, FileEncoders, FileSpec, PayloadSpec, PointsSpec};
use crate::encoder::Encoder;
use crate::lines::TrackEncoder;

pub(super) const COLLECTION: FileSpec = FileSpec {
    media_type_aliases: &["application/json"],
    has_columns: true,
    is_geojson: true,
    head: framing::head,
    tail: framing::tail,
    has_leading_commas: true,
    ..FileSpec::new(
        "application/geo+json",
        &["geojson", "json"],
        FileEncoders::Both(
            PointsSpec::stateless(|context| points(Layout::Collection, context)),
            |context| lines(Layout::Collection, context),
        ),
    )
};

pub(super) const SEQUENCE: FileSpec = FileSpec {
    media_type_aliases: &["application/json-seq"],
    has_columns: true,
    is_geojson: true,
    is_sequence: true,
    ..FileSpec::new(
        "application/geo+json-seq",
        &["geojsons", "geojsonseq"],
        FileEncoders::Both(
            PointsSpec::stateless(|context| points(Layout::Records, context)),
            |context| lines(Layout::Records, context),
        ),
    )
};

pub(super) const NDJSON: FileSpec = FileSpec {
    media_type: "application/x-ndjson",
    media_type_aliases: &["application/ndjson", "application/jsonl"],
    extensions: &["ndjson", "jsonl", "geojsonl"],
    encoders: FileEncoders::Both(
        PointsSpec::stateless(|context| points(Layout::Newlines, context)),
        |context| lines(Layout::Newlines, context),
    ),
    ..SEQUENCE
};

pub(super) const PAYLOAD: PayloadSpec = PayloadSpec {
    media_type: COLLECTION.media_type,
    delimiters: [r#"{"type":"FeatureCollection","features":["#, ",", "]}"],
    has_columns: true,
    encoder: |context| {
        Box::new(PointEncoder { writer: PointWriter::new(context.options, 0), framing: None })
    },
};

fn points(
    layout: Layout,
    FileContext { options, start_unix_ms, .. }: &FileContext,
) -> Box<dyn Encoder> {
    let framing = Some(Framing::new(layout, options));
    Box::new(PointEncoder { writer: PointWriter::new(options, *start_unix_ms), framing })
}

fn lines(layout: Layout, context: &FileContext) -> Box<dyn TrackEncoder> {
    Box::new(LineEncoder::new(Framing::new(layout, &context.options), context))
}
