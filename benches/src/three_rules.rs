//! The three rules alone, on the workloads of `peer/workload.py`, on one thread.
//!
//! The index, the sums, the integrator and the choice of when to regroup are the product's. Only the
//! force law is the benchmark's. Prints drone-ticks per CPU second, the building of the index included.

use std::process::ExitCode;

use fearless_simd::Level;
use swarmtrack_benches::{DRONES, cpu_ms, start, tick, use_one_thread};
use swarmtrack_spatial::{Index, Partition};

const TICKS: usize = 20;

fn main() -> ExitCode {
    let (is_dense, expected_pairs) = match std::env::args().nth(1).as_deref() {
        Some("dense") => (true, 2_184_169),
        Some("sparse") => (false, 566_995),
        _ => {
            eprintln!("usage: three-rules dense|sparse");
            return ExitCode::from(2);
        }
    };
    use_one_thread();
    let (bodies, mut accels) = (start(is_dense), Vec::new());

    let cpu_s = || cpu_ms().expect("Linux keeps scheduler statistics") / 1e3;
    let began_s = cpu_s();
    let mut index = Index::new(Level::new(), Partition::Grid);
    index.extend(&bodies);
    let pairs: Vec<u64> = (0..TICKS).map(|_| tick(&mut index, &mut accels)).collect();
    let spent_s = cpu_s() - began_s;

    if pairs[0] != expected_pairs {
        eprintln!(
            "the first tick saw {} pairs, not {expected_pairs}: this is not the peer's work",
            pairs[0]
        );
        return ExitCode::FAILURE;
    }
    println!("{}", (DRONES * TICKS) as f64 / spent_s);
    ExitCode::SUCCESS
}
