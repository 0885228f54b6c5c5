//! The page's timeline and latency histogram, as SVG.

use std::collections::BTreeMap;
use std::ops::Range;

use super::MarkKind;
use crate::Score;

pub(super) const WIDTH: f64 = 540.0;

/// The pixels that data is drawn in, from left to right.
const PLOT: Range<f64> = 20.0..WIDTH - 20.0;

const AXIS_HEIGHT: f64 = 28.0;
const LANE_HEIGHT: f64 = 68.0;
const LABEL_HEIGHT: f64 = 22.0;
const TIMELINE_BINS: f64 = 100.0;
const HISTOGRAM_HEIGHT: f64 = 150.0;

pub(super) fn svg(label: &str, height: f64, parts: &[String]) -> String {
    format!(
        "<svg class=\"chart\" viewBox=\"0 0 {WIDTH} {height}\" role=\"img\" aria-label=\"{label}\">\n{}\n</svg>\n",
        parts.join("\n")
    )
}

/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let power = 10_f64.powi(least.log10().floor() as i32);
    [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&it| it >= least).unwrap_or(10.0 * power)
}

fn x_of(value: f64, range: &Range<f64>) -> f64 {
    PLOT.start + (value - range.start) / (range.end - range.start) * (PLOT.end - PLOT.start)
}

/// A line at height `y`, with round numbers of seconds under it.
fn axis(range: &Range<f64>, y: f64) -> String {
    let step = round_step((range.end - range.start) / 8.0);
    let steps = (range.start / step).ceil() as i64..=(range.end / step + 1e-9).floor() as i64;
    let ticks = steps.map(|count| {
        let value = (count as f64 * step * 1e3).round() / 1e3;
        let (x, text_y) = (x_of(value, range), y + 18.0);
        format!(
            r#"<path class="axis" d="M{x:.1} {y}v5"/><text x="{x:.1}" y="{text_y}" text-anchor="middle">{value} s</text>"#
        )
    });
    format!(
        r#"<path class="axis" d="M{} {y}H{}"/>{}"#,
        PLOT.start,
        PLOT.end,
        String::from_iter(ticks)
    )
}

fn bar(class: &str, x: Range<f64>, y: Range<f64>, title: &str) -> String {
    let (width, height) = (x.end - x.start - 1.0, y.end - y.start);
    format!(
        r#"<rect class="{class}" x="{:.1}" y="{:.1}" width="{width:.1}" height="{height:.1}"><title>{title}</title></rect>"#,
        x.start, y.start
    )
}

fn label(text: &str, top: f64) -> String {
    format!(r#"<text x="{}" y="{}">{text}</text>"#, PLOT.start, top + LABEL_HEIGHT - 5.0)
}

/// A lane for each kind, with its episodes and false alerts stacked in bins of flight time.
pub(super) fn timeline(score: &Score) -> String {
    let range = 0.0..score.figures.end_s.max(1.0);
    let bin_s = range.end / TIMELINE_BINS;
    let mut parts = Vec::new();
    for (lane, &kind) in score.kinds.keys().enumerate() {
        let mut bins: BTreeMap<u32, [u32; 4]> = BTreeMap::new();
        for mark in score.figures.marks.iter().filter(|mark| mark.kind == kind) {
            let bin = (mark.t_s / bin_s).clamp(0.0, TIMELINE_BINS - 1.0) as u32;
            bins.entry(bin).or_default()[mark.outcome as usize] += 1;
        }
        let most = bins.values().map(|counts| counts.iter().sum::<u32>()).max().unwrap_or(1);
        let (top, bottom) = (lane as f64 * LANE_HEIGHT, (lane + 1) as f64 * LANE_HEIGHT);
        parts.push(label(kind, top));
        parts.push(format!(r#"<path class="axis" d="M{} {bottom}H{}"/>"#, PLOT.start, PLOT.end));
        for (bin, counts) in bins {
            let (from_s, mut y) = (f64::from(bin) * bin_s, bottom);
            let x = x_of(from_s, &range)..x_of(from_s + bin_s, &range);
            for (outcome, count) in
                MarkKind::ALL.into_iter().zip(counts).rev().filter(|it| it.1 > 0)
            {
                // One miss among thousands of detections must still show.
                let share = f64::from(count) / f64::from(most);
                let height = (share * (LANE_HEIGHT - LABEL_HEIGHT - 6.0)).max(2.0);
                let title = format!("{count} {} from {from_s:.1} s", outcome.word());
                parts.push(bar(outcome.word(), x.clone(), y - height..y, &title));
                y -= height;
            }
        }
    }
    let bottom = score.kinds.len() as f64 * LANE_HEIGHT;
    parts.push(axis(&range, bottom));
    svg("Episodes and false alerts over the flight's time", bottom + AXIS_HEIGHT, &parts)
}

pub(super) fn histogram(latencies_s: &[f64]) -> String {
    if latencies_s.is_empty() {
        return "<p>No episode was detected.</p>\n".into();
    }
    let least_s = latencies_s.iter().copied().fold(0.0, f64::min);
    let most_s = latencies_s.iter().copied().fold(1.0, f64::max);
    let bin_s = round_step((most_s - least_s) / 30.0);
    let bin_of = |latency_s: f64| (latency_s / bin_s + 1e-9).floor() as i64;
    let range = bin_of(least_s) as f64 * bin_s..(bin_of(most_s) + 1) as f64 * bin_s;
    let mut bins: BTreeMap<i64, u32> = BTreeMap::new();
    latencies_s.iter().for_each(|&it| *bins.entry(bin_of(it)).or_default() += 1);
    let most = bins.values().copied().max().unwrap_or(1);
    let mut parts =
        vec![label(&format!("{} in all, {most} in the tallest bar", latencies_s.len()), 0.0)];
    for (bin, count) in bins {
        let from_s = bin as f64 * bin_s;
        let height =
            (f64::from(count) / f64::from(most) * (HISTOGRAM_HEIGHT - LABEL_HEIGHT - 6.0)).max(1.0);
        let x = x_of(from_s, &range)..x_of(from_s + bin_s, &range);
        let title = format!("{count} from {from_s:.2} s");
        parts.push(bar("detected", x, HISTOGRAM_HEIGHT - height..HISTOGRAM_HEIGHT, &title));
    }
    parts.push(axis(&range, HISTOGRAM_HEIGHT));
    svg("A histogram of latencies", HISTOGRAM_HEIGHT + AXIS_HEIGHT, &parts)
}
