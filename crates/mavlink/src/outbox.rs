//! Packs the vehicles' messages into datagrams.

use std::cell::Cell;
use std::collections::BTreeMap;

use mavlink::dialects::common::{MavSeverity, STATUSTEXT_DATA};
use mavlink::{MAVLinkV2MessageRaw, MavHeader, MessageData};

/// The component id of an autopilot.
pub const COMPONENT: u8 = 1;

/// It fits one packet on any network. A receiver's buffer holds only a few hundred datagrams of any
/// size, so one for each message would overflow it.
const DATAGRAM_BYTES: usize = 1200;

const TEXT_CHUNK_BYTES: usize = 50;
const MAX_TEXT_CHARS: usize = 400;

/// Whole messages for one port.
#[derive(Clone, Debug)]
pub struct Datagram {
    /// How far past the first port it goes.
    pub lot: u16,
    /// MAVLink 2 frames.
    pub bytes: Vec<u8>,
}

/// One vehicle as a sender.
#[derive(Debug)]
pub struct Source {
    pub lot: u16,
    pub system: u8,
    sequence: Cell<u8>,
    last_text_id: Cell<u16>,
}

impl Source {
    pub fn new(lot: u16, system: u8) -> Self {
        Self { lot, system, sequence: Cell::new(0), last_text_id: Cell::new(0) }
    }
}

#[derive(Debug, Default)]
pub struct Outbox {
    full: Vec<Datagram>,
    /// The datagram that is being filled, for each lot.
    open: BTreeMap<u16, Vec<u8>>,
}

impl Outbox {
    pub fn send(&mut self, source: &Source, message: &impl MessageData) {
        let sequence = source.sequence.replace(source.sequence.get().wrapping_add(1));
        let header =
            MavHeader { system_id: source.system.into(), component_id: COMPONENT, sequence };
        let mut frame = MAVLinkV2MessageRaw::new();
        frame.serialize_message_data(header, message);
        let open = self.open.entry(source.lot).or_default();
        if open.len() + frame.raw_bytes().len() > DATAGRAM_BYTES {
            self.full.push(Datagram { lot: source.lot, bytes: std::mem::take(open) });
        }
        open.extend_from_slice(frame.raw_bytes());
    }

    /// Sends a STATUSTEXT, in chunks if it is long. A chunk that is not full ends the text.
    pub fn warn(&mut self, source: &Source, text: &str) {
        let mut chunks = vec![String::new()];
        for character in text.chars().filter(|it| !it.is_control()).take(MAX_TEXT_CHARS) {
            // Clients decode each chunk by itself, so no character may span two.
            let last = chunks.len() - 1;
            if chunks[last].len() + character.len_utf8() > TEXT_CHUNK_BYTES {
                let padding = " ".repeat(TEXT_CHUNK_BYTES - chunks[last].len());
                chunks[last] += &padding;
                chunks.push(character.into());
            } else {
                chunks[last].push(character);
            }
        }
        let mut id = 0;
        if chunks.len() > 1 {
            id = source.last_text_id.get() % u16::MAX + 1;
            source.last_text_id.set(id);
            chunks.extend((chunks[chunks.len() - 1].len() == TEXT_CHUNK_BYTES).then(String::new));
        }
        for (chunk, chunk_seq) in chunks.iter().zip(0..) {
            let severity = MavSeverity::MAV_SEVERITY_WARNING;
            self.send(
                source,
                &STATUSTEXT_DATA { severity, text: chunk.as_str().into(), id, chunk_seq },
            );
        }
    }

    pub fn take(&mut self) -> Vec<Datagram> {
        let open = std::mem::take(&mut self.open).into_iter();
        self.full.drain(..).chain(open.map(|(lot, bytes)| Datagram { lot, bytes })).collect()
    }
}
