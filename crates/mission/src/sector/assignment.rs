//! Which sector each copy of a flock flies in.

/// Neighboring copies go to different sectors, so that a staggered ramp rises in all at once.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Assignment {
    /// One copy to each sector in turn, starting with `first`.
    RoundRobin { first: u32, sectors: u32 },
    /// The sectors in this list, repeated. It is not empty.
    Cycle(Vec<u32>),
}

impl Assignment {
    /// `copy` is from 0.
    pub fn sector_of(&self, copy: u32) -> u32 {
        match self {
            Self::RoundRobin { first, sectors } => (first + copy) % sectors,
            Self::Cycle(list) => list[copy as usize % list.len()],
        }
    }

    fn period(&self) -> u32 {
        match self {
            Self::RoundRobin { sectors, .. } => *sectors,
            Self::Cycle(list) => list.len() as u32,
        }
    }

    /// Pairs of a sector and how many of `copies` it gets. A sector may be in several pairs.
    pub fn counts(&self, copies: u32) -> impl Iterator<Item = (u32, u32)> {
        let period = self.period();
        (0..period.min(copies))
            .map(move |copy| (self.sector_of(copy), (copies - copy).div_ceil(period)))
    }

    /// The numbers of the copies that a sector gets, in rising order.
    pub fn share(&self, copies: u32, sector: u32) -> Vec<u32> {
        let turns = match self {
            Self::RoundRobin { first, sectors } => vec![(sector + sectors - first) % sectors],
            Self::Cycle(list) => {
                (0..).zip(list).filter(|it| *it.1 == sector).map(|it| it.0).collect()
            }
        };
        let rounds = (0..copies).step_by(self.period() as usize);
        let all = rounds.flat_map(|round| turns.iter().map(move |turn| round + turn));
        all.filter(|&copy| copy < copies).collect()
    }
}
