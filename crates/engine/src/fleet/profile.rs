//! A drone's airframe, rules and appearance. Drones that agree in all of them share one profile.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use swarmtrack_model::{
    Airframe, Appearance, Appearances, FlockId, FlockSpec, FlocksWith, Footprint, Ignores, Rng,
    Rules, start_gap_m,
};
use swarmtrack_spatial::prefetch;

use super::mode::Mode;
use crate::lane_table::lane_table;
use crate::params::{LoiterTurn, MOST_TURN_RAD, Params};
use crate::safety::{Fallback, Trajectory};

/// The kind of an unflockable drone. No drone counts this kind as a flockmate.
const UNFLOCKABLE: u32 = u32::MAX;

/// The kinds of flocks that keep to themselves count from here, clear of those of appearances.
const FIRST_OWN_KIND: u32 = 1 << 31;

/// Set in the kind of a drone whose mode is solo, so that no flying drone counts it as a flockmate.
const SOLO_KIND: u32 = 1 << 30;

/// In a flock that keeps to itself, these bits of every drone's key are the same. They give the flock
/// waves and impulses of its own. With shared ones, flocks that met would travel on together.
pub(crate) const FLOCK_KEY_BITS: u32 = 0xFFF;

/// Impulses lie this many times `spacing_m` apart. That is wider than a small flock, which therefore
/// turns as one, and narrower than a large one, which they can divide.
const IMPULSE_SPACINGS: f64 = 7.0;

/// So many unused profiles are kept, on top of one for each user.
const SPARE_PROFILES: usize = 1024;

/// What a mission states about a drone, apart from where it is and where it is going.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub airframe: Airframe,
    pub speed_mps: f64,
    pub rules: Rules,
    pub appearance: Appearance,
    pub flocks_with: FlocksWith,
    pub ignores: Ignores,
    /// The size of the flock that it was declared in: a large flock turns earlier and wider.
    pub flock_size: u32,
    /// The height at which it lands.
    pub ground_m: f64,
}

impl Profile {
    pub fn of(spec: &FlockSpec) -> Self {
        Self {
            airframe: spec.airframe,
            speed_mps: spec.speed_mps,
            rules: spec.rules,
            appearance: Appearance {
                shape: spec.shape.clone(),
                color: spec.color.clone(),
                flockable: spec.flockable,
            },
            flocks_with: spec.flocks_with,
            ignores: spec.ignores,
            flock_size: spec.size,
            ground_m: spec.ground_m(),
        }
    }
}

lane_table! {
    /// A profile as the vector code wants it.
    Tuning => Tunings {
        max_speed_mps,
        max_accel_mps2,
        max_climb_mps,
        max_descent_mps,
        /// Sideways.
        max_turn_mps2,
        /// 0 for a multirotor.
        min_speed_mps,
        /// The radius of the circle that a wing falls back on at cruise speed. A multirotor has 0.
        loiter_radius_m,
        /// Its [`LoiterTurn`].
        loiter_radius_s,
        loiter_cos,
        loiter_sin,
        /// A small whole number that wings share exactly if their turns are equal.
        loiter_rate,
        /// 0 if it ignores other drones, else 1.
        avoids_drones,
        /// 0 if it ignores the airspace, else 1.
        keeps_to_airspace,
        /// It tries to pass other drones no closer than this.
        miss_m,
        /// How far ahead it looks for those that it would pass any closer.
        horizon_s,
        cruise_mps,
        /// Slower than this over the ground, a drone keeps its last course.
        hover_mps,
        separation,
        alignment,
        /// The greatest gain of alignment, in any disorder.
        most_alignment,
        cohesion,
        wander,
        radius_m,
        spacing_m,
        /// See [`swarmtrack_spatial::Sight::view`].
        view,
        /// Scales the rules' corrections, so that a slow or sluggish flock is as orderly as the default.
        rule_gain,
        /// Scales its pull back to a flock that it has lost. 0 for a drone that never had flockmates.
        rejoin_gain,
        flock_radius_m,
        /// A roaming drone starts to turn this far from the edge of the airspace.
        turn_room_m,
        /// One over the length of the slow waves that turn a whole roaming flock.
        shared_wander_per_m,
        /// The key of those waves, in the 24 bits that an f32 holds.
        shared_wander_key,
        /// [`FLOCK_KEY_BITS`] if it keeps to its own flock, else 0.
        flock_key_bits,
        /// One over the distance from one impulse to the next.
        impulse_per_m,
    }
}

/// Every profile in use, by number.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Profiles {
    shared_wander_rng: Rng,
    params: Params,
    profiles: Vec<Profile>,
    tunings: Vec<Tuning>,
    fallbacks: Vec<Fallback>,
    kinds: Vec<u32>,
    /// Each profile's position in `appearances`.
    appearance: Vec<u32>,
    #[serde(with = "swarmtrack_model::snapshot::shared")]
    pub appearances: Arc<Appearances>,
    number_by_appearance: HashMap<Appearance, u32>,
    kind_by_shape_and_color: HashMap<(String, String), u32>,
    kind_by_flock: HashMap<(FlockId, u32), u32>,
    number_by_bytes: HashMap<Vec<u8>, u32>,
    /// Numbers that no drone has any more, in falling order.
    free: Vec<u32>,
    number_by_turn: HashMap<u64, u32>,
    /// Until a fixed wing is declared, none of the work for wings is done.
    pub has_wings: bool,
    pub greatest_radius_m: f32,
    pub greatest_speed_mps: f32,
    /// At least that of any drone: it adds up the turn, the throttle and the climb of a wing.
    pub greatest_accel_mps2: f32,
    pub greatest_miss_m: f32,
    pub greatest_horizon_s: f32,
    /// No drone's fallback strays further from where it is.
    pub greatest_reach_m: f64,
}

/// Replaces an item of a table, or adds the next one.
fn put<T>(table: &mut Vec<T>, number: u32, item: T) {
    match table.get_mut(number as usize) {
        Some(old) => *old = item,
        None => table.push(item),
    }
}

impl Profiles {
    pub fn new(seed: u64, params: Params) -> Self {
        Self {
            shared_wander_rng: Rng::new(seed).named("swell"),
            params,
            profiles: Vec::new(),
            tunings: Vec::new(),
            fallbacks: Vec::new(),
            kinds: Vec::new(),
            appearance: Vec::new(),
            appearances: Arc::default(),
            number_by_appearance: HashMap::new(),
            kind_by_shape_and_color: HashMap::new(),
            kind_by_flock: HashMap::new(),
            number_by_bytes: HashMap::new(),
            free: Vec::new(),
            number_by_turn: HashMap::new(),
            has_wings: false,
            greatest_horizon_s: 0.0,
            greatest_radius_m: 0.0,
            greatest_speed_mps: 0.0,
            greatest_accel_mps2: 0.0,
            greatest_miss_m: 0.0,
            greatest_reach_m: 0.0,
        }
    }

    /// The number of this profile, which is added if it is new.
    pub fn intern(&mut self, profile: Profile) -> u32 {
        // Floats do not hash, but their bytes do.
        let bytes = postcard::to_stdvec(&profile).expect("a profile is plain data");
        if let Some(&number) = self.number_by_bytes.get(&bytes) {
            return number;
        }
        let number = self.free.pop().unwrap_or(self.profiles.len() as u32);
        self.number_by_bytes.insert(bytes, number);

        let new_kind = self.kind_by_shape_and_color.len() as u32;
        let kind = *self
            .kind_by_shape_and_color
            .entry((profile.appearance.shape.clone(), profile.appearance.color.clone()))
            .or_insert(new_kind);
        put(&mut self.kinds, number, if profile.appearance.flockable { kind } else { UNFLOCKABLE });

        put(
            &mut self.appearance,
            number,
            *self.number_by_appearance.entry(profile.appearance.clone()).or_insert_with(|| {
                Arc::make_mut(&mut self.appearances).push_back_mut(profile.appearance.clone());
                self.appearances.len() as u32 - 1
            }),
        );

        let tuning = self.tune(&profile);
        self.greatest_radius_m = self.greatest_radius_m.max(tuning.radius_m);
        self.greatest_speed_mps = self.greatest_speed_mps.max(tuning.max_speed_mps);
        let accel_mps2 = 2.0 * profile.airframe.max_accel_mps2 + profile.airframe.max_turn_mps2();
        self.greatest_accel_mps2 = self.greatest_accel_mps2.max(accel_mps2 as f32);
        self.greatest_miss_m = self.greatest_miss_m.max(tuning.miss_m);
        self.greatest_horizon_s = self.greatest_horizon_s.max(tuning.horizon_s);
        self.has_wings |= profile.airframe.wing.is_some();
        put(&mut self.tunings, number, tuning);
        let fallback = Fallback::new(&profile.airframe, self.params.dt);
        // A wing circles and levels off at once, so this is at top speed both ahead and upward.
        let fastest =
            Vec3::new(1.0, 0.0, f32::from(fallback.turn.is_some())) * (1.1 * tuning.max_speed_mps);
        let reach_m = Trajectory::new(DVec3::ZERO, fastest, fallback).reach_m(self.params.dt);
        self.greatest_reach_m = self.greatest_reach_m.max(reach_m);
        put(&mut self.fallbacks, number, fallback);
        put(&mut self.profiles, number, profile);
        number
    }

    /// Whether it has far more profiles than so many drones and flocks could use.
    pub fn has_many_unused(&self, users: usize) -> bool {
        self.number_by_bytes.len() > 2 * users + SPARE_PROFILES
    }

    /// Frees all other numbers for new profiles. Each `set` may make one for every flock, so a long
    /// simulation would otherwise grow without bound.
    pub fn keep_only(&mut self, used: impl Iterator<Item = u32>) {
        let mut is_used = vec![false; self.profiles.len()];
        used.for_each(|number| is_used[number as usize] = true);
        self.number_by_bytes.retain(|_, number| is_used[*number as usize]);
        self.free = (0..is_used.len() as u32).rev().filter(|&it| !is_used[it as usize]).collect();
    }

    pub fn get(&self, number: u32) -> &Profile {
        &self.profiles[number as usize]
    }

    /// Starts to load a profile's tuning and what it ignores. Each flock may have a profile of its own.
    #[inline(always)]
    pub fn prefetch(&self, number: u32) {
        if let Some(profile) = self.profiles.get(number as usize) {
            prefetch(&profile.ignores);
            prefetch(&self.tunings[number as usize]);
        }
    }

    pub fn fallback(&self, number: u32) -> Fallback {
        self.fallbacks[number as usize]
    }

    pub fn tunings(&self) -> &[Tuning] {
        &self.tunings
    }

    /// See [`Self::appearances`].
    pub fn appearance(&self, number: u32) -> u32 {
        self.appearance[number as usize]
    }

    /// A number that drones share if they may flock with each other.
    pub fn kind(&mut self, number: u32, flock: FlockId, mode: Mode) -> u32 {
        let solo = if mode.is_solo() { SOLO_KIND } else { 0 };
        let kind = self.kinds[number as usize];
        if kind == UNFLOCKABLE || self.get(number).flocks_with == FlocksWith::SameLook {
            return kind | solo;
        }
        let new_kind = FIRST_OWN_KIND + self.kind_by_flock.len() as u32;
        *self.kind_by_flock.entry((flock, kind)).or_insert(new_kind) | solo
    }

    /// The kind that a drone of this kind flocks with: its own, unless it is unflockable.
    #[inline(always)]
    pub fn sought<S: fearless_simd::Simd>(
        kind: swarmtrack_spatial::U32s<S>,
    ) -> swarmtrack_spatial::U32s<S> {
        fearless_simd::SimdBase::min(kind, UNFLOCKABLE - 1)
    }

    /// The room that so many drones with this profile take.
    pub fn footprint(&self, profile: &Profile, count: u32) -> Footprint {
        Footprint::of(
            count,
            start_gap_m(profile.rules.spacing_m, self.params.min_separation_m),
            self.params.limits.ceiling_m - self.params.limits.floor_m,
        )
    }

    fn tune(&mut self, profile: &Profile) -> Tuning {
        let Profile { airframe, speed_mps, rules, .. } = *profile;
        let dt = 1.0 / f64::from(self.params.tick_hz);
        let flock_radius_m = self.footprint(profile, profile.flock_size).radius_m;
        let turn = LoiterTurn::of(&airframe, self.params.dt);
        let new_rate = self.number_by_turn.len() as u32;
        let loiter_rate = *self.number_by_turn.entry(turn.radius_s.to_bits()).or_insert(new_rate);
        // A drone that needs longer to stop has to dodge earlier, or the guard would brake it first.
        let horizon_s = airframe
            .wing
            .map_or(speed_mps / airframe.max_accel_mps2 + 1.0, |_| 0.0)
            .clamp(4.0, 12.0);
        let least_mps = airframe.wing.map_or(0.0, |wing| wing.min_speed_mps);
        let most_turn_mps2 = airframe.wing.map_or(airframe.max_accel_mps2, |_| {
            // Speed dips a little in the middle of a tick, and the turn is that much tighter there.
            (0.985 * airframe.max_turn_mps2()).min(MOST_TURN_RAD * least_mps / dt)
        });
        let dip = (most_turn_mps2 * dt / least_mps.max(1e-3)).powi(2) / 7.0;
        let turn_radius_m = speed_mps * speed_mps / (0.4 * most_turn_mps2);
        let apart_m = self.params.min_separation_m;
        // A wing's fallback sweeps a wider lane than a multirotor's.
        let leeway_m =
            airframe.wing.map_or((3.5 + 0.2 * apart_m).min(1.0 + apart_m), |_| 0.7 * speed_mps);
        // Wings that differ in velocity have circles that cross, so they fly in closer step.
        let (alignment_boost, calm) =
            if airframe.wing.is_some() { (45.0, 0.8_f64) } else { (1.0, 1.0) };
        // Cohesion is a spring and alignment is its damper, so a stiffer spring needs more of it.
        let alignment_boost = rules.cohesion.powi(3).max(alignment_boost);
        let avoids_drones = f64::from(!profile.ignores.drones);
        let rule_gain = (speed_mps / 12.0).min(most_turn_mps2 / 5.0).clamp(0.05, 1.25);
        let cosine = libm::cos(rules.view_deg.to_radians() / 2.0);
        Tuning {
            max_speed_mps: airframe.max_speed_mps as f32,
            max_accel_mps2: airframe.max_accel_mps2 as f32,
            max_climb_mps: airframe.max_climb_mps as f32,
            max_descent_mps: airframe.max_vertical_mps(-1.0) as f32,
            max_turn_mps2: most_turn_mps2 as f32,
            min_speed_mps: (least_mps * (1.0 + dip)).min(airframe.max_speed_mps) as f32,
            loiter_radius_m: airframe.wing.map_or(0.0, |_| speed_mps * turn.radius_s) as f32,
            loiter_radius_s: turn.radius_s as f32,
            loiter_cos: turn.step.x as f32,
            loiter_sin: turn.step.y as f32,
            loiter_rate: loiter_rate as f32,
            horizon_s: horizon_s as f32,
            flock_key_bits: match profile.flocks_with {
                FlocksWith::SameLook => 0.0,
                FlocksWith::OwnFlock => FLOCK_KEY_BITS as f32,
            },
            impulse_per_m: (1.0
                / (IMPULSE_SPACINGS * rules.spacing_m).max(9.0 * speed_mps).max(40.0))
                as f32,
            avoids_drones: avoids_drones as f32,
            keeps_to_airspace: f32::from(!profile.ignores.airspace),
            miss_m: ((apart_m + leeway_m) * avoids_drones) as f32,
            cruise_mps: speed_mps as f32,
            hover_mps: (speed_mps / 4.0).clamp(0.01, 0.3) as f32,
            separation: (rules.separation * avoids_drones) as f32,
            alignment: (rules.alignment * avoids_drones * alignment_boost) as f32,
            // Much more would let flockmates drag a drone off its route, and beyond 3.5 it would shake.
            most_alignment: (rules.alignment * if airframe.wing.is_some() { 1.8 } else { 1.2 })
                .min(3.5) as f32,
            cohesion: (rules.cohesion * avoids_drones) as f32,
            wander: (rules.wander * calm) as f32,
            radius_m: rules.radius_m as f32,
            spacing_m: rules.spacing_m.max(1e-3) as f32,
            // Past -1, so that rounding cannot hide a drone that is dead astern.
            view: if rules.view_deg >= 360.0 { -2.0 } else { (cosine * cosine.abs()) as f32 },
            rule_gain: rule_gain as f32,
            rejoin_gain: if profile.flock_size > 1 && profile.appearance.flockable {
                (rules.cohesion.min(2.0) * avoids_drones * rule_gain * calm.powi(4)) as f32
            } else {
                0.0
            },
            flock_radius_m: flock_radius_m as f32,
            turn_room_m: (3.0 * speed_mps + 1.5 * turn_radius_m + flock_radius_m + 2.0)
                .min(0.8 * self.params.limits.radius_m) as f32,
            shared_wander_per_m: (1.0 / (50.0 * speed_mps).max(20.0 * flock_radius_m).max(600.0))
                as f32,
            shared_wander_key: (self
                .shared_wander_rng
                .named(&profile.appearance.shape)
                .named(&profile.appearance.color)
                .bits()
                >> 8) as f32,
        }
    }
}
