//! The machinery behind [`World`](crate::World): what the host keeps of a simulation, and how a frame's work becomes a
//! [batch](batch::Batch) for either back end. The facade and the back ends import from here, never the reverse.

mod atomics;
pub(crate) mod bake;
pub(crate) mod batch;
pub(crate) mod box_tree;
pub(crate) mod bvh;
pub(crate) mod check;
pub(crate) mod checkpoint;
pub(crate) mod collider;
pub(crate) mod events;
pub(crate) mod handles;
pub(crate) mod hit_target;
mod invalidation;
pub(crate) mod layers;
pub(crate) mod layout;
mod lifetimes;
pub(crate) mod orders;
pub(crate) mod outbox;
pub(crate) mod pool;
pub(crate) mod recorder;
mod schedule;
pub(crate) mod settings;
pub(crate) mod size_classes;
pub(crate) mod slots;
pub(crate) mod stash;
pub(crate) mod state;
pub(crate) mod statistics;
pub(crate) mod table;
pub(crate) mod ties;
pub(crate) mod transfer;
pub(crate) mod wake;

use glam::DVec3;

use self::atomics::AtomicsLayout;
use self::collider::set::ColliderSet;
use self::events::Inbox;
use self::handles::RigId;
use self::invalidation::Invalidation;
use self::layout::{Record, SLOT_BITS, WORKGROUP_LANES};
use self::outbox::Outbox;
use self::pool::{Footprint, Pool};
use self::settings::{GpuMapping, Settings};
use self::size_classes::SizeClasses;
use self::table::Table;
use self::ties::{TieLists, TieSet};
use crate::{Error, Result, Rig};

/// The most slots of all pools together, which is what a neighbour list's entry can name.
const MOST_SLOTS: u64 = (1 << SLOT_BITS) - WORKGROUP_LANES as u64;
/// The most rows of state, which is what a contact's key can name.
const MOST_STATE_ROWS: u64 = 1 << 27;
/// A frame that ends less than this share of a step after its last step differs from that by rounding.
const LEAST_LEAD: f64 = 1e-3;

/// The host's side of a simulation.
pub(crate) struct Simulation {
    pub settings: Settings,
    pub pools: Vec<Pool>,
    pub table: Table,
    pub colliders: ColliderSet,
    pub ties: TieSet,
    pub tie_lists: TieLists,
    pub viewpoints: Vec<DVec3>,
    pub outbox: Outbox,
    pub inbox: Inbox,
    pub invalidation: Invalidation,
    pub steps: u64,
    /// Seconds that have passed and are not yet simulated.
    pub owed: f64,
    /// The most rows of any one buffer.
    pub binding_rows: u32,
    /// Where the settings' reactions are in the table.
    pub reactions_at: u32,
    pub size_classes: SizeClasses,
    pub is_on_gpu: bool,
    /// How often it has been restored or cleared.
    pub restores: u64,
    /// No other world has this number, and it changes when a rig or a clip is removed.
    pub epoch: u64,
    /// How many serial numbers its pools have taken.
    pub serials: u32,
    /// The most rows that the state has had. Its buffer never shrinks.
    pub peak_state_rows: u32,
}

impl Simulation {
    pub fn new(settings: Settings, binding_rows: u32) -> Result<Self> {
        settings.check()?;
        let mut table = Table::new(binding_rows);
        Ok(Self {
            reactions_at: table.add("the settings", settings.reactions.record().rows())?.start,
            size_classes: SizeClasses::new(&mut table)?,
            settings,
            pools: Vec::new(),
            table,
            colliders: ColliderSet::default(),
            ties: TieSet::default(),
            tie_lists: TieLists::default(),
            viewpoints: Vec::new(),
            outbox: Outbox::default(),
            inbox: Inbox::default(),
            invalidation: Invalidation::default(),
            steps: 0,
            owed: 0.0,
            binding_rows,
            is_on_gpu: false,
            restores: 0,
            epoch: slots::unique_number(),
            serials: 0,
            peak_state_rows: 0,
        })
    }

    /// The most ragdolls of a rig that another pool could hold.
    pub fn largest_capacity(&self, rig: &Rig) -> u32 {
        self.capacity_beside(Footprint::of(rig), self.state_rows(), self.slot_count())
    }

    /// The most that a pool could grow to.
    pub fn largest_capacity_of(&self, pool: &Pool) -> u32 {
        let others_rows = self.state_rows() - (pool.end_row() - pool.first_row);
        let largest = self.capacity_beside(pool.footprint(), others_rows, self.slot_count() - pool.capacity);
        if pool.uses_pose_buffer { largest.min(self.binding_rows / pool.footprint().poses) } else { largest }
    }

    fn capacity_beside(&self, footprint: Footprint, state_rows: u32, slots: u32) -> u32 {
        let rows = u64::from(self.binding_rows);
        let by_state = rows.min(MOST_STATE_ROWS).saturating_sub(state_rows.into()) / u64::from(footprint.state);
        let lanes = u64::from(WORKGROUP_LANES);
        let by_own_buffers = rows / u64::from(footprint.widest_own()) / lanes * lanes;
        let by_atomics = AtomicsLayout::most_slots(rows).min(MOST_SLOTS).saturating_sub(slots.into());
        by_state.min(by_own_buffers).min(by_atomics) as u32
    }

    pub fn share_reaches(&mut self) {
        self.size_classes.share(&mut self.pools, &mut self.table);
    }

    /// Where the slots' words start in the atomics buffer.
    #[cfg(all(test, feature = "cpu", feature = "scene"))]
    pub fn slot_words_at(&self) -> u32 {
        AtomicsLayout::new(&self.pools, self.colliders.capacity()).slots
    }

    pub fn uses_teams(&self) -> bool {
        self.is_on_gpu && self.settings.gpu_mapping == GpuMapping::Team
    }

    pub fn check_pose_buffer(&self, pool: &Pool) -> Result<()> {
        let largest = self.binding_rows / pool.footprint().poses;
        if pool.capacity > largest {
            let what = format!("the poses of {} ragdolls within the device's limits", pool.capacity);
            return Err(Error::Full { what, capacity: largest.into() });
        }
        Ok(())
    }

    pub fn use_pose_buffer(&mut self, rig: RigId) -> Result<()> {
        self.check_pose_buffer(self.pool(rig)?)?;
        self.pools[rig.0 as usize].uses_pose_buffer = true;
        Ok(())
    }

    /// The capacities of all pools together.
    pub fn slot_count(&self) -> u32 {
        self.pools.last().map_or(0, Pool::end_slot)
    }

    pub fn state_rows(&self) -> u32 {
        self.pools.last().map_or(0, Pool::end_row)
    }

    /// Returns how many steps are due after `seconds` more, and how far into the next step the time then is.
    pub fn pass_time(&mut self, seconds: f32) -> Result<(u32, f32)> {
        if !(seconds.is_finite() && seconds >= 0.0) {
            return Err(Error::invalid("frame time", format!("{seconds} is not a finite number of at least 0")));
        }
        let due = (self.owed + f64::from(seconds)) / self.settings.dt();
        // A frame of exactly one step must not come up a rounding error short.
        let whole = (due + 1e-4).floor();
        let fraction = (due - whole).max(0.0);
        self.owed = fraction * self.settings.dt();
        self.outbox.lead = if fraction < LEAST_LEAD { 0.0 } else { fraction as f32 };
        Ok((whole.min(self.settings.max_steps_per_frame.into()) as u32, fraction as f32))
    }
}
