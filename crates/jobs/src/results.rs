//! Joins the sectors' stored documents into the bytes that one process would have written.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use swarmtrack_output::Format;
use swarmtrack_run::KeySummary;

use crate::records::CONCURRENT_READS;
use crate::store::{Store, attempt_path};
use crate::stored::{JobRecord, JobState, Layout};
use crate::{Error, FORMATS, Jobs};

/// Each chunk is a request of its own, so a slow client holds no connection to the store.
const CHUNK_BYTES: u64 = 2 << 20;
const CHUNKS_AHEAD: usize = 3;

/// Begins the answer key of the first of several sectors, unless the first release stored it.
const FIRST_SECTOR: &str = r#"{"sector":0,"#;

/// Begins the last line of an answer key.
const BEFORE_SUMMARY: &str = r#"],"summary":"#;
const AFTER_SUMMARY: &str = "}\n";

/// One of a job's two results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Artifact {
    /// In the job's format.
    Tracks,
    /// The answer key.
    Events,
}

impl Artifact {
    pub(crate) fn path(self, folder: &str) -> String {
        match self {
            Self::Tracks => format!("{folder}/tracks"),
            Self::Events => format!("{folder}/events"),
        }
    }
}

/// A whole result. If the store fails on the way, its bytes end with an error.
pub struct Download {
    /// Its `Content-Type`.
    pub media_type: &'static str,
    /// Its size in bytes.
    pub length: u64,
    /// Its content.
    pub bytes: BoxStream<'static, Result<Bytes, Error>>,
}

#[derive(Clone)]
struct Document {
    path: Arc<str>,
    layout: Layout,
}

enum Piece {
    Stored(Document, Range<u64>),
    Literal(Bytes),
}

impl Document {
    fn from(&self, start: u64) -> Piece {
        Piece::Stored(self.clone(), start..self.layout.bytes)
    }
}

impl Piece {
    fn length(&self) -> u64 {
        match self {
            Self::Stored(_, range) => range.end.saturating_sub(range.start),
            Self::Literal(bytes) => bytes.len() as u64,
        }
    }

    fn chunks(self) -> Vec<Self> {
        let Self::Stored(document, range) = self else { return vec![self] };
        let chunk =
            |start| Self::Stored(document.clone(), start..range.end.min(start + CHUNK_BYTES));
        range.clone().step_by(CHUNK_BYTES as usize).map(chunk).collect()
    }

    async fn read(self, store: Arc<Store>) -> Result<Bytes, Error> {
        match self {
            Self::Stored(it, range) => store.part(&it.path, it.layout.bytes, range).await,
            Self::Literal(bytes) => Ok(bytes),
        }
    }
}

impl Jobs {
    /// The result of a job that is done, or that of one sector that is.
    pub async fn download(
        &self,
        id: &str,
        part: Artifact,
        sector: Option<u32>,
    ) -> Result<Download, Error> {
        let job = self.find(id).await?;
        let sectors = whole_sectors(&job, part, sector)?;
        self.check_ready()?;
        let permit = self.downloads.clone().try_acquire_owned().map_err(|_| Error::Full {
            reason: format!("{} results are being sent: try again shortly", self.limits.downloads),
            limit: "downloads",
        })?;
        let store = self.backend.store()?.clone();
        let format =
            FORMATS.into_iter().find(|it| it.keyword() == job.format).ok_or_else(|| {
                Error::Unreadable(format!("the format {} needs a later swarmtrack", job.format))
            })?;
        let documents = stream::iter(sectors).map(|sector| self.document(id, sector, part));
        let documents: Vec<Document> = documents.buffered(CONCURRENT_READS).try_collect().await?;
        let (media_type, pieces) = match part {
            Artifact::Tracks => (format.media_type(), join_tracks(&documents, format)),
            Artifact::Events => ("application/json", join_events(documents, &store).await?),
        };
        let length = pieces.iter().map(Piece::length).sum();
        // Each read is spawned, so it makes progress while the client is slow, and does not time
        // out.
        let read = move |chunk: Piece| {
            let _held_until_dropped = &permit;
            let (task, store) = (tokio::spawn(chunk.read(store.clone())), store.clone());
            async move { task.await.unwrap_or_else(|error| Err(store.failed(error))) }
        };
        let chunks = stream::iter(pieces.into_iter().flat_map(Piece::chunks));
        let mut rest = chunks.map(read).buffered(CHUNKS_AHEAD);
        // Read the first chunk now, so that a store that is down gives an error status rather than
        // a broken body.
        let first = rest.next().await.transpose()?;
        Ok(Download { media_type, length, bytes: stream::iter(first.map(Ok)).chain(rest).boxed() })
    }

    async fn document(&self, id: &str, sector: u32, part: Artifact) -> Result<Document, Error> {
        let record = self.backend.broker.sector(id, sector).await?;
        let layout = record.result.and_then(|it| match part {
            Artifact::Tracks => Some(it.tracks),
            Artifact::Events => it.events,
        });
        let lost = || format!("the record of sector {sector} is lost: submit the job again");
        let path = part.path(&attempt_path(id, sector, &record.claim)).into();
        Ok(Document { path, layout: layout.ok_or_else(|| Error::Unreadable(lost()))? })
    }
}

fn whole_sectors(
    job: &JobRecord,
    part: Artifact,
    sector: Option<u32>,
) -> Result<Range<u32>, Error> {
    let (state, done, all) = (job.state.keyword(), job.sectors_done(), job.sectors);
    let refusal = match sector {
        Some(sector) if sector >= all => return Err(Error::NoSuchSector(all)),
        _ if part == Artifact::Events && !job.has_events => {
            "the job was submitted with events=false, so it has no answer key".into()
        }
        Some(sector) if job.has_done(sector) => return Ok(sector..sector + 1),
        None if job.state == JobState::Done => return Ok(0..all),
        Some(sector) => format!("sector {sector} is not done, and the job's state is {state}"),
        None => format!(
            "the job's state is {state}, with {done} of {all} sectors done: only one that is done \
             has a whole result, but the parameter sector gives any sector that is"
        ),
    };
    Err(Error::Incomplete(refusal))
}

fn join_tracks(documents: &[Document], format: Format) -> Vec<Piece> {
    let piece = |(index, it): (usize, &Document)| {
        let repeats_headings = format == Format::Csv && index > 0;
        it.from(if repeats_headings { it.layout.second_line } else { 0 })
    };
    documents.iter().enumerate().map(piece).collect()
}

/// Joins answer keys by their lines: the first holds the mission, the last the summary, and each
/// line between holds one event.
async fn join_events(documents: Vec<Document>, store: &Arc<Store>) -> Result<Vec<Piece>, Error> {
    let [first, _, ..] = documents.as_slice() else {
        return Ok(documents.iter().map(|only| only.from(0)).collect());
    };
    // The whole key is of no one sector.
    let opening = Piece::Stored(first.clone(), 0..FIRST_SECTOR.len() as u64);
    let names_sector = opening.read(store.clone()).await? == FIRST_SECTOR;
    let members = if names_sector { FIRST_SECTOR.len() as u64 } else { 1 };
    // Each range leaves out the line break at its end, where a comma may be due.
    let head = Piece::Stored(first.clone(), members..first.layout.second_line.saturating_sub(1));
    let mut pieces = vec![Piece::Literal("{".into()), head];
    for document in documents.iter().filter(|it| it.layout.last_line > it.layout.second_line) {
        let Layout { second_line, last_line, .. } = document.layout;
        pieces.push(Piece::Literal(if pieces.len() == 2 { "\n" } else { ",\n" }.into()));
        pieces.push(Piece::Stored(document.clone(), second_line..last_line - 1));
    }
    let mut summaries =
        stream::iter(documents).map(|it| summary(it, store.clone())).buffered(CONCURRENT_READS);
    let mut whole = KeySummary::default();
    while let Some(summary) = summaries.try_next().await? {
        whole.add(summary);
    }
    let whole =
        serde_json::to_string(&whole).expect("plain data with text for keys always serializes");
    pieces.push(Piece::Literal(format!("\n{BEFORE_SUMMARY}{whole}{AFTER_SUMMARY}").into()));
    Ok(pieces)
}

async fn summary(document: Document, store: Arc<Store>) -> Result<KeySummary, Error> {
    let line = document.from(document.layout.last_line).read(store).await?;
    let json = line.strip_prefix(BEFORE_SUMMARY.as_bytes());
    let json = json.and_then(|rest| rest.strip_suffix(AFTER_SUMMARY.as_bytes()));
    serde_json::from_slice(json.unwrap_or_default()).map_err(|error| {
        Error::Unreadable(format!("the summary in {} is damaged: {error}", document.path))
    })
}
