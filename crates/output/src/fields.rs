//! The values that the option `fields` adds to each position.

use swarmtrack_model::{Appearance, Property};

use crate::Text;
use crate::fix::{Packed, nearest};

/// A value that is written only on request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// Positive upward.
    ClimbMps,
    /// The id of the drone's group.
    Group,
    /// Whether it is an appointed leader or the front drone of a V.
    Leader,
    /// Its present shape.
    Shape,
    /// Its present color.
    Color,
    /// Whether it is willing to flock.
    Flockable,
    /// The share of the wind's drag that it is spared.
    DragRelief,
}

impl Field {
    /// Each value with the word that users write for it, which is also its property's name.
    pub const KEYWORDS: &[(&str, Self)] = &[
        ("climb_mps", Self::ClimbMps),
        ("group", Self::Group),
        ("leader", Self::Leader),
        ("shape", Self::Shape),
        ("color", Self::Color),
        ("flockable", Self::Flockable),
        ("drag_relief", Self::DragRelief),
    ];

    /// The word that users write for it.
    pub fn keyword(self) -> &'static str {
        Self::KEYWORDS[self as usize].0
    }

    /// The part of a report that it is.
    pub fn property(self) -> Property {
        Property::KEYWORDS[Property::ClimbMps as usize + self as usize].1
    }

    /// Whether it comes from a sample's details, which the engine gives only on request.
    pub fn needs_details(self) -> bool {
        self != Self::ClimbMps
    }

    /// Appends its value as JSON.
    pub(crate) fn write(self, extras: &Extras, appearances: &[Appearance], text: &mut Text) {
        let appearance = || &appearances[extras.appearance as usize];
        let truth = |value: bool| if value { "true" } else { "false" }.as_bytes();
        match self {
            Self::ClimbMps => text.write(|pen| pen.fixed::<2>(extras.climb.into(), 2)),
            Self::Group => text.write(|pen| pen.unsigned(extras.group)),
            Self::Leader => text.push(truth(extras.leader)),
            Self::Shape => text.push_quoted(&appearance().shape),
            Self::Color => text.push_quoted(&appearance().color),
            Self::Flockable => text.push(truth(appearance().flockable)),
            Self::DragRelief => text.write(|pen| pen.fixed::<3>(extras.relief.into(), 3)),
        }
    }

    /// Whether it is a state, which jumps and cannot be interpolated, and differs between the two.
    pub(crate) fn jumps(self, from: &Extras, to: &Extras, appearances: &[Appearance]) -> bool {
        let appearance = |extras: &Extras| &appearances[extras.appearance as usize];
        match self {
            Self::ClimbMps | Self::DragRelief => false,
            Self::Group => from.group != to.group,
            Self::Leader => from.leader != to.leader,
            Self::Shape => appearance(from).shape != appearance(to).shape,
            Self::Color => appearance(from).color != appearance(to).color,
            Self::Flockable => appearance(from).flockable != appearance(to).flockable,
        }
    }
}

/// Every field of one drone at one time, rounded to what will be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extras {
    pub group: u64,
    /// A position in the table of looks.
    pub appearance: u32,
    /// In hundredths of a meter a second.
    pub climb: i32,
    /// In thousandths.
    pub relief: u16,
    pub leader: bool,
}

impl Extras {
    /// The same size as a fix, so that one kind of store holds either.
    pub fn pack(self) -> Packed {
        let mut packed = Packed::default();
        packed[..8].copy_from_slice(&self.group.to_le_bytes());
        packed[8..12].copy_from_slice(&self.appearance.to_le_bytes());
        packed[12..16].copy_from_slice(&self.climb.to_le_bytes());
        packed[16..18].copy_from_slice(&self.relief.to_le_bytes());
        packed[18] = self.leader.into();
        packed
    }

    pub fn unpack(packed: &Packed) -> Self {
        Self {
            group: u64::from_le_bytes(packed.as_chunks().0[0]),
            appearance: u32::from_le_bytes(packed.as_chunks().0[2]),
            climb: i32::from_le_bytes(packed.as_chunks().0[3]),
            relief: u16::from_le_bytes(packed.as_chunks().0[8]),
            leader: packed[18] != 0,
        }
    }

    /// This share of the way to the next sample. States stay as they were until that sample.
    pub fn toward(self, next: &Self, share: f64) -> Self {
        let between = |from: f64, to: f64| nearest(from + (to - from) * share);
        Self {
            climb: between(self.climb.into(), next.climb.into()) as i32,
            relief: between(self.relief.into(), next.relief.into()) as u16,
            ..self
        }
    }
}
