//! Flight modes. Each drone is in exactly one, and [`Mode::after`] holds every way to change it.

/// The number of a group in [`crate::navigation`]: drones that fly one route or pattern together.
pub(crate) type NavGroupId = u32;

/// What a drone is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Flying on without a goal.
    #[default]
    Roam,
    /// Flying its group's waypoints.
    Route(NavGroupId),
    /// Staying at its group's place: a multirotor hovers, and a fixed wing circles.
    Hold(NavGroupId),
    /// Flying its group's pattern, in file and without flocking.
    Pattern(NavGroupId),
    /// Following a leader. The leader has any other mode.
    Follow,
}

/// Something that may change a drone's mode.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Trigger {
    /// A command has sent it off in this mode.
    Commanded(Mode),
    /// It has come to the end of its route or pattern, and is to go on in this mode.
    Finished(Mode),
    /// It has moved to another group that is doing the same as its own.
    Regrouped(NavGroupId),
    /// It has been given a leader.
    GainedLeader,
    /// It has been sent off without its leader.
    LeftLeader,
    /// It now leads, in place of a drone that was in this mode.
    TookLead(Mode),
}

impl Mode {
    /// The state machine.
    pub fn after(self, trigger: Trigger) -> Self {
        use Mode::{Follow, Hold, Pattern, Roam, Route};
        match trigger {
            Trigger::Commanded(new) => match self {
                // One that is still a follower was selected with its leader, which obeys for both.
                Follow => self,
                Roam | Route(_) | Hold(_) | Pattern(_) => new,
            },
            Trigger::Finished(new) => match self {
                Route(_) | Pattern(_) => new,
                Roam | Hold(_) | Follow => self,
            },
            Trigger::Regrouped(group) => match self {
                Route(_) => Route(group),
                Hold(_) => Hold(group),
                Roam | Pattern(_) | Follow => self,
            },
            Trigger::GainedLeader => match self {
                Pattern(_) => self,
                Roam | Route(_) | Hold(_) | Follow => Follow,
            },
            Trigger::LeftLeader => match self {
                Follow => Roam,
                Roam | Route(_) | Hold(_) | Pattern(_) => self,
            },
            Trigger::TookLead(previous) => match previous {
                Roam | Route(_) | Hold(_) => previous,
                // A pattern has a place only for the drones that started on it.
                Pattern(_) | Follow => self.after(Trigger::LeftLeader),
            },
        }
    }

    /// The group that navigates for it, if it has a goal of its own.
    #[inline(always)]
    pub fn group(self) -> Option<NavGroupId> {
        match self {
            Self::Route(group) | Self::Hold(group) | Self::Pattern(group) => Some(group),
            Self::Roam | Self::Follow => None,
        }
    }

    #[inline(always)]
    pub fn is_pattern(self) -> bool {
        matches!(self, Self::Pattern(_))
    }
}
