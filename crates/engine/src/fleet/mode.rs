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
    /// Flying straight on and deaf, after that failure.
    Flyaway,
    /// Flying the last meters to above the spot where it will land.
    Approach,
    /// Coming straight down to that spot.
    Descent,
    /// Parked.
    Ground,
    /// Climbing straight up from its spot.
    Takeoff,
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
    /// It has been given a spot to land on.
    ClearedToLand,
    /// It is above its spot, and is to come down.
    OverSpot,
    /// It has come to rest on the ground.
    TouchedDown,
    /// It is to climb: from the ground, or because its landing is called off.
    ClearedToClimb,
    /// It has climbed into the airspace.
    Climbed,
    /// It has suffered a flyaway.
    FlewAway,
}

impl Mode {
    /// The state machine.
    pub fn after(self, trigger: Trigger) -> Self {
        use Mode::*;
        match (trigger, self) {
            // One that is still a follower was selected with its leader, which obeys for both.
            (Trigger::Commanded(new), Roam | Route(_) | Hold(_) | Pattern(_) | Approach) => new,
            (Trigger::Finished(new), Route(_) | Pattern(_)) => new,
            (Trigger::Regrouped(group), Route(_)) => Route(group),
            (Trigger::Regrouped(group), Hold(_)) => Hold(group),
            (Trigger::GainedLeader, Roam | Route(_) | Hold(_) | Approach) => Follow,
            (Trigger::LeftLeader, Follow) => Roam,
            (Trigger::TookLead(previous), Roam | Route(_) | Hold(_) | Pattern(_) | Follow) => {
                match previous {
                    Roam | Route(_) | Hold(_) => previous,
                    // A pattern has a place only for its own drones, and a spot for only one.
                    Pattern(_) | Follow | Flyaway | Approach | Descent | Ground | Takeoff => {
                        self.after(Trigger::LeftLeader)
                    }
                }
            }
            (Trigger::ClearedToLand, _) if self.is_in_airspace() => Approach,
            (Trigger::FlewAway, _) if self.is_in_airspace() => Flyaway,
            // These four are the only ways into and out of the modes that may be below the floor.
            (Trigger::OverSpot, Approach | Takeoff) => Descent,
            (Trigger::TouchedDown, Descent) => Ground,
            (Trigger::ClearedToClimb, Ground | Descent) => Takeoff,
            (Trigger::Climbed, Takeoff) => Roam,
            _ => self,
        }
    }

    /// Whether it keeps above the floor. The other modes stay on the vertical line over a spot.
    #[inline(always)]
    pub fn is_in_airspace(self) -> bool {
        match self {
            Self::Roam | Self::Route(_) | Self::Hold(_) | Self::Pattern(_) | Self::Follow => true,
            Self::Flyaway | Self::Approach => true,
            Self::Descent | Self::Ground | Self::Takeoff => false,
        }
    }

    /// Whether it is flown by itself, out of reach of the flocking rules and the behaviors.
    #[inline(always)]
    pub fn is_solo(self) -> bool {
        matches!(self, Self::Flyaway | Self::Approach) || !self.is_in_airspace()
    }

    /// The group that navigates for it, if it has a goal of its own.
    #[inline(always)]
    pub fn group(self) -> Option<NavGroupId> {
        match self {
            Self::Route(group) | Self::Hold(group) | Self::Pattern(group) => Some(group),
            Self::Roam | Self::Follow | Self::Flyaway | Self::Approach => None,
            Self::Descent | Self::Ground | Self::Takeoff => None,
        }
    }

    #[inline(always)]
    pub fn is_pattern(self) -> bool {
        matches!(self, Self::Pattern(_))
    }
}
