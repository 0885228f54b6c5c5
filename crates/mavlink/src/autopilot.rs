//! The two autopilots that a vehicle can pass for, and their numbers for its modes.

use mavlink::dialects::common::MavAutopilot;

/// Whose modes and habits the vehicles show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Autopilot {
    /// PX4.
    #[default]
    Px4,
    /// ArduCopter, or ArduPlane for a fixed wing.
    ArduPilot,
}

/// The flight mode that a ground station sees and selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Hold,
    Brake,
    /// Making for a place that it was sent to, or holding there.
    Guided,
    Takeoff,
    Mission,
    Return,
    Land,
}

/// PX4's main mode in which it flies by itself.
const PX4_AUTO: u32 = 4;

pub(crate) const fn px4_mode(main: u32, sub: u32) -> u32 {
    main << 16 | sub << 24
}

// Where two modes share a number, a station that selects it gets the first.
const PX4: [(Mode, u32); 7] = [
    (Mode::Hold, px4_mode(PX4_AUTO, 3)),
    (Mode::Brake, px4_mode(PX4_AUTO, 3)),
    (Mode::Guided, px4_mode(PX4_AUTO, 3)),
    (Mode::Takeoff, px4_mode(PX4_AUTO, 2)),
    (Mode::Mission, px4_mode(PX4_AUTO, 4)),
    (Mode::Return, px4_mode(PX4_AUTO, 5)),
    (Mode::Land, px4_mode(PX4_AUTO, 6)),
];
const ARDUCOPTER: [(Mode, u32); 7] = [
    (Mode::Hold, 5),
    (Mode::Brake, 17),
    (Mode::Guided, 4),
    (Mode::Takeoff, 4),
    (Mode::Mission, 3),
    (Mode::Return, 6),
    (Mode::Land, 9),
];
const ARDUPLANE: [(Mode, u32); 7] = [
    (Mode::Hold, 12),
    (Mode::Brake, 12),
    (Mode::Guided, 15),
    (Mode::Takeoff, 13),
    (Mode::Mission, 10),
    (Mode::Return, 11),
    (Mode::Land, 20),
];

impl Autopilot {
    /// Each value with the word that users write for it.
    pub const KEYWORDS: &[(&str, Self)] = &[("px4", Self::Px4), ("ardupilot", Self::ArduPilot)];

    pub(crate) fn id(self) -> MavAutopilot {
        match self {
            Self::Px4 => MavAutopilot::MAV_AUTOPILOT_PX4,
            Self::ArduPilot => MavAutopilot::MAV_AUTOPILOT_ARDUPILOTMEGA,
        }
    }

    /// Each mode with its `custom_mode`, in the order of [`Mode`].
    fn modes(self, is_fixed_wing: bool) -> [(Mode, u32); 7] {
        match self {
            Self::Px4 => PX4,
            Self::ArduPilot if is_fixed_wing => ARDUPLANE,
            Self::ArduPilot => ARDUCOPTER,
        }
    }

    pub(crate) fn custom_mode(self, mode: Mode, is_fixed_wing: bool) -> u32 {
        self.modes(is_fixed_wing)[mode as usize].1
    }

    pub(crate) fn mode_of(self, custom_mode: u32, is_fixed_wing: bool) -> Option<Mode> {
        self.modes(is_fixed_wing).into_iter().find(|it| it.1 == custom_mode).map(|it| it.0)
    }

    /// ArduPilot keeps its home in item 0 of a mission, and never flies to it.
    pub(crate) fn first_item(self) -> usize {
        usize::from(self == Self::ArduPilot)
    }
}
