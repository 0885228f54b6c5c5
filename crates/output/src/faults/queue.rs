//! Reports that are late.

use std::collections::BTreeMap;

use swarmtrack_model::{Backlog, DroneId, Report};

/// The most reports that may wait in delays and backlogs together, at about 120 bytes each. One
/// that finds no room is dropped, and the answer key says so.
pub const MAX_WAITING: usize = 2_000_000;

/// A report, and the time before which it is not delivered.
pub(crate) type LateReport = (u64, Report);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct LateReports {
    /// By the time of delivery, then by sample and drone.
    delayed: BTreeMap<(u64, u64, DroneId), Report>,
    /// Each drone's reports, oldest first. Its latest blackout decides the order of sending.
    backlogs: BTreeMap<DroneId, (Backlog, Vec<LateReport>)>,
    count: usize,
}

impl LateReports {
    pub fn has_room(&self) -> bool {
        self.count < MAX_WAITING
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn oldest_seq(&self) -> Option<u64> {
        let held = self.backlogs.values().filter_map(|(_, backlog)| backlog.first());
        self.delayed.values().chain(held.map(|late| &late.1)).map(|it| it.provenance.seq).min()
    }

    pub fn delay(&mut self, (due_ms, report): LateReport) {
        self.delayed.insert((due_ms, report.provenance.seq, report.drone), report);
        self.count += 1;
    }

    pub fn hold(&mut self, late: LateReport, order: Backlog) {
        let (latest_order, backlog) = self.backlogs.entry(late.1.drone).or_default();
        *latest_order = order;
        backlog.push(late);
        self.count += 1;
    }

    /// Takes the delayed reports that are due, then the backlog of each drone that is heard again.
    pub fn release(
        &mut self,
        now_ms: u64,
        is_silent: impl Fn(DroneId) -> bool,
        out: &mut Vec<Report>,
    ) {
        let before = out.len();
        while let Some(next) = self.delayed.first_entry().filter(|next| next.key().0 <= now_ms) {
            out.push(next.remove());
        }
        for (_, (order, mut backlog)) in self.backlogs.extract_if(.., |&drone, _| !is_silent(drone))
        {
            if order == Backlog::NewestFirst {
                backlog.reverse();
            }
            for (due_ms, report) in backlog {
                if due_ms <= now_ms {
                    out.push(report);
                } else {
                    self.delayed.insert((due_ms, report.provenance.seq, report.drone), report);
                }
            }
        }
        self.count -= out.len() - before;
    }
}
