//! The grid against the octree, on one thread. Prints a Markdown table of time and memory.
//!
//! Each trial is a process of its own, so that its peak memory is its own. Time is CPU time, and
//! the least of several trials. Both come from `/proc`, so this needs Linux.

use std::error::Error;
use std::process::Command;

use fearless_simd::Level;
use glam::DVec3;
use swarmtrack_benches::{DRONES, cpu_ms, start, tick, uniform, use_one_thread};
use swarmtrack_spatial::{Body, Index, Partition};

const SWARMS: [&str; 3] = ["dense", "sparse", "uneven"];
const PARTITIONS: [(&str, Partition); 2] =
    [("grid", Partition::Grid), ("octree", Partition::Octree)];
const TRIALS: usize = 5;
const TICKS: usize = 60;
const SORTS: usize = 20;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// Ten crowds of very different sizes, and one drone in a hundred alone, over 200 km.
fn uneven() -> Vec<Body> {
    let anywhere = |key: u64| DVec3::new(uniform(key), uniform(key + 1), 0.0) * 200_000.0;
    let place = |(drone, body): (u64, Body)| {
        let crowd = (drone * 1023 / DRONES as u64 + 1).ilog2();
        let share = f64::from(1 << crowd) / 1023.0;
        let position = match drone % 100 {
            0 => anywhere((1 << 33) + 2 * drone),
            _ => anywhere((1 << 34) + 2 * u64::from(crowd)) + body.position * share.cbrt(),
        };
        Body { position, ..body }
    };
    (0..).zip(start(true)).map(place).collect()
}

fn peak_mb() -> Fallible<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

/// Prints the pairs seen in the first tick, the times of a sort and of a tick, and the memory.
fn trial(swarm: &str, partition: Partition) -> Fallible<()> {
    use_one_thread();
    let bodies = if swarm == "uneven" { uneven() } else { start(swarm == "dense") };
    let (before_mb, mut accels) = (peak_mb()?, Vec::new());
    let mut index = Index::new(Level::new(), partition);
    index.extend(&bodies);

    let began_ms = cpu_ms()?;
    let pairs: Vec<u64> = (0..TICKS).map(|_| tick(&mut index, &mut accels)).collect();
    let flown_ms = cpu_ms()?;
    for _ in 0..SORTS {
        index.regroup();
    }
    let sort_ms = (cpu_ms()? - flown_ms) / SORTS as f64;
    let tick_ms = (flown_ms - began_ms) / TICKS as f64;
    println!("{} {sort_ms} {tick_ms} {}", pairs[0], peak_mb()? - before_mb);
    Ok(())
}

fn compare() -> Fallible<()> {
    println!(
        "| {DRONES} drones | Index | One sort, ms | One tick, sorts included, ms | Peak memory, MB |"
    );
    println!("|---|---|---|---|---|");
    for swarm in SWARMS {
        let mut best = [[f64::MAX; 4]; 2];
        for at in (0..2 * TRIALS).map(|trial| trial % 2) {
            let output =
                Command::new(std::env::current_exe()?).args([swarm, PARTITIONS[at].0]).output()?;
            if !output.status.success() {
                return Err(String::from_utf8(output.stderr)?.into());
            }
            for (least, figure) in
                best[at].iter_mut().zip(str::from_utf8(&output.stdout)?.split_whitespace())
            {
                *least = least.min(figure.parse()?);
            }
        }
        // A pair at the very edge of sight may round either way.
        if (best[0][0] / best[1][0] - 1.0).abs() > 1e-4 {
            return Err(format!("the two indexes saw different pairs in the {swarm} swarm").into());
        }
        for ((name, _), [_, sort_ms, tick_ms, peak_mb]) in PARTITIONS.iter().zip(best) {
            println!("| {swarm} | {name} | {sort_ms:.1} | {tick_ms:.1} | {peak_mb:.1} |");
        }
    }
    Ok(())
}

fn main() -> Fallible<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => compare(),
        [swarm, index] if SWARMS.contains(&swarm.as_str()) => {
            let named = PARTITIONS.iter().find(|(name, _)| name == index);
            trial(swarm, named.ok_or("the index is grid or octree")?.1)
        }
        _ => Err("usage: indexes [dense|sparse|uneven grid|octree]".into()),
    }
}
