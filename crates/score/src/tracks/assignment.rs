//! The linear assignment problem on a sparse graph, by shortest augmenting paths (Jonker and
//! Volgenant, 1987). A dense solver would need a cell for every pair of 100,000 drones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const NONE: usize = usize::MAX;

/// Gives each row one of its columns, or none, at the least total cost. `edges[row]` lists columns
/// below `column_count` with their costs, and a row without a column costs `unassigned_cost`.
pub(crate) fn assign(
    edges: &[Vec<(usize, u64)>],
    column_count: usize,
    unassigned_cost: u64,
) -> Vec<Option<usize>> {
    // Each row has a spare column of its own, after the real ones, so every row can be assigned.
    let costs =
        |row: usize| edges[row].iter().copied().chain([(column_count + row, unassigned_cost)]);
    let all_columns = column_count + edges.len();
    let (mut row_of, mut column_of) = (vec![NONE; all_columns], vec![NONE; edges.len()]);
    // With these dual variables, no reduced cost is negative, so Dijkstra's algorithm applies.
    let (mut row_prices, mut column_prices) = (vec![0; edges.len()], vec![0; all_columns]);
    let (mut distances, mut reached_from) = (vec![u64::MAX; all_columns], vec![NONE; all_columns]);
    let (mut queue, mut touched, mut settled) = (BinaryHeap::new(), Vec::new(), Vec::new());
    for start in 0..edges.len() {
        let (mut row, mut distance) = (start, 0);
        let mut column = loop {
            for (column, cost) in costs(row) {
                let through = distance + cost + column_prices[column] - row_prices[row];
                if through < distances[column] {
                    (distances[column], reached_from[column]) = (through, row);
                    touched.push(column);
                    // Among equals, a free column comes first, and ends the search.
                    queue.push(Reverse((through, row_of[column] != NONE, column)));
                }
            }
            let mut nearest = std::iter::from_fn(|| queue.pop()).map(|Reverse(entry)| entry);
            let (through, is_taken, column) = nearest
                .find(|&(through, _, column)| through == distances[column])
                .expect("the first row's spare column is free");
            distance = through;
            if !is_taken {
                break column;
            }
            settled.push(column);
            row = row_of[column];
        };
        row_prices[start] += distance;
        for column in settled.drain(..) {
            row_prices[row_of[column]] += distance - distances[column];
            column_prices[column] += distance - distances[column];
        }
        while column != NONE {
            let row = reached_from[column];
            row_of[column] = row;
            column = std::mem::replace(&mut column_of[row], column);
        }
        touched.drain(..).for_each(|column| distances[column] = u64::MAX);
        queue.clear();
    }
    column_of.into_iter().map(|column| (column < column_count).then_some(column)).collect()
}

#[cfg(test)]
mod tests {
    use swarmtrack_model::Rng;

    use super::*;

    const UNASSIGNED: u64 = 12;

    fn least_by_trying_all(edges: &[Vec<(usize, u64)>], taken: u32) -> u64 {
        let Some((row, rest)) = edges.split_first() else { return 0 };
        let free = row.iter().filter(|(column, _)| taken >> column & 1 == 0);
        let totals =
            free.map(|(column, cost)| cost + least_by_trying_all(rest, taken | 1 << column));
        totals.fold(UNASSIGNED + least_by_trying_all(rest, taken), u64::min)
    }

    #[test]
    fn it_finds_the_least_cost_that_brute_force_finds() {
        let mut rng = Rng::new(1);
        for _ in 0..500 {
            let mut edge =
                |column| (rng.unit() < 0.5).then(|| (column, (rng.unit() * 15.0) as u64));
            let edges: Vec<Vec<_>> =
                (0..7).map(|_| (0..6).filter_map(&mut edge).collect()).collect();
            let columns = assign(&edges, 6, UNASSIGNED);
            let cost = |(row, column): (&Vec<(usize, u64)>, &Option<usize>)| {
                column.map_or(UNASSIGNED, |column| row.iter().find(|it| it.0 == column).unwrap().1)
            };
            let total: u64 = edges.iter().zip(&columns).map(cost).sum();
            assert_eq!(total, least_by_trying_all(&edges, 0));
            assert!(
                (0..6).all(|it| columns.iter().filter(|&&column| column == Some(it)).count() < 2)
            );
        }
    }
}
