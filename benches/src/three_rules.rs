//! The three rules alone, on the workloads of `peer/workload.py`, on one thread.
//!
//! The index, the sums, the integrator and the choice of when to regroup are the product's. Only the
//! force law is the benchmark's. Prints drone-ticks per CPU second, the building of the index included,
//! for each vector level that the processor has, or for the one that is named.

use std::process::ExitCode;

use fearless_simd::Level;
use swarmtrack_benches::{DRONES, cpu_ms, start, tick, use_one_thread};
use swarmtrack_spatial::{Body, Index, Partition, available_levels};

const TICKS: usize = 20;

fn main() -> ExitCode {
    let levels = available_levels();
    let chosen = std::env::args().nth(2);
    let is_chosen =
        |level: &Level| chosen.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(&name(*level)));
    let (is_dense, expected_pairs) = match std::env::args().nth(1).as_deref() {
        Some("dense") if levels.iter().any(is_chosen) => (true, 2_184_169),
        Some("sparse") if levels.iter().any(is_chosen) => (false, 566_995),
        _ => {
            let names = Vec::from_iter(levels.into_iter().map(name)).join("|");
            eprintln!("usage: three-rules dense|sparse [{names}]");
            return ExitCode::from(2);
        }
    };
    use_one_thread();
    let bodies = start(is_dense);
    for level in levels.into_iter().filter(is_chosen) {
        let (pairs, spent_s) = fly(level, &bodies);
        if pairs != expected_pairs {
            eprintln!(
                "the first tick saw {pairs} pairs, not {expected_pairs}: this is not the peer's work"
            );
            return ExitCode::FAILURE;
        }
        println!("{} {}", name(level), (DRONES * TICKS) as f64 / spent_s);
    }
    ExitCode::SUCCESS
}

/// Such as `AVX2`.
fn name(level: Level) -> String {
    format!("{level:?}")
        .chars()
        .take_while(char::is_ascii_alphanumeric)
        .collect::<String>()
        .to_uppercase()
}

/// Returns the pairs that the first tick saw, and the CPU seconds of the whole flight.
fn fly(level: Level, bodies: &[Body]) -> (u64, f64) {
    let cpu_s = || cpu_ms().expect("Linux keeps scheduler statistics") / 1e3;
    let (began_s, mut accels) = (cpu_s(), Vec::new());
    let mut index = Index::new(level, Partition::Grid);
    index.extend(bodies);
    let pairs: Vec<u64> = (0..TICKS).map(|_| tick(&mut index, &mut accels)).collect();
    (pairs[0], cpu_s() - began_s)
}
