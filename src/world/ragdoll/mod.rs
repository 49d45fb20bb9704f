//! The commands for one ragdoll. `shaders/layout/commands.wgsl` lists them with their handlers.

mod arguments;
mod blows;
mod ground;
mod muscles;
mod orders;
mod particles;
mod posed;
mod proportions;
mod severing;
mod springs;

use std::fmt;

use glam::Vec3;

pub use self::ground::Footing;
pub use self::orders::Order;
pub use self::springs::Spring;
use super::{Blend, Limb, Playback, Spawn, World};
use crate::sim::check;
use crate::sim::handles::{RagdollId, RigId};
use crate::sim::layers::Layers;
use crate::sim::layout::*;
use crate::sim::pool::{Pool, PoolKind};
use crate::sim::state::State;
use crate::sim::ties::ATTACHMENT;
use crate::{Error, Position, Result, Rig, Rotation, Transform, Vector};

const SPAWN_BLEND_SECONDS: f32 = 0.3;

/// Commands one ragdoll. Commands take effect in the order given, at the start of the next `advance` or `step`.
///
/// A method that returns an error has changed nothing. The causes are a number that is not finite or is out of range,
/// a limb that the rig does not have, and asking muscles or an animation of a particle ragdoll.
pub struct Ragdoll<'w> {
    pub(super) world: &'w mut World,
    pub(super) id: RagdollId,
}

impl fmt::Debug for Ragdoll<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ragdoll").field("id", &self.id).finish_non_exhaustive()
    }
}

/// Commands, and the rows of the pose buffer that they need, if any.
#[derive(Default)]
struct PosedCommands {
    commands: Vec<Command>,
    pose: Vec<Row>,
}

/// What gives a rigid ragdoll the clip and the state that it spawns with.
fn starting_commands(rig: &Rig, spawn: &Spawn, play: PlayArgs) -> Result<PosedCommands> {
    let is_limp = spawn.state == State::Limp || rig.is_prop();
    let assist = check::share("assist", spawn.assist)? * f32::from(!is_limp);
    let blend = |seconds: f32| Blend::from(seconds).arguments();
    let transition = match spawn.state {
        State::Animated => None,
        State::Active | State::Limp => Some(Command::Activate(blend(0.0)?)),
        State::BlendingIn => Some(Command::Activate(blend(SPAWN_BLEND_SECONDS)?)),
        State::BlendingOut => Some(Command::Deactivate(blend(SPAWN_BLEND_SECONDS)?)),
    };
    let commands = [
        spawn.playback.clip.map(|_| Command::Play(play)),
        (assist != 1.0).then(|| Command::Assist(NumberArgs::new(assist))),
        is_limp.then_some(Command::Strength(MuscleArgs::new("strength", 0.0, 0..rig.bodies().len())?)),
        transition,
    ];
    Ok(PosedCommands { commands: commands.into_iter().flatten().collect(), pose: Vec::new() })
}

impl World {
    /// Adds a ragdoll to a rig's pool.
    ///
    /// # Errors
    /// The pool is full, a handle is not of this world or this rig, or a number cannot be used.
    pub fn spawn(&mut self, rig: RigId, spawn: Spawn) -> Result<RagdollId> {
        let pool = self.sim.pool(rig)?;
        if pool.slots.taken() == pool.capacity {
            return Err(Error::Full { what: "another ragdoll of this rig".into(), capacity: pool.capacity.into() });
        }
        let mut first = PlaceArgs::at(spawn.position, spawn.rotation)?;
        first.velocity = check::velocity("root velocity", spawn.root_velocity)?;
        first.flags = if pool.rig.biped().is_some() { BALANCES } else { 0 };
        let play = pool.play_arguments(rig, spawn.playback.fade(0.0))?;
        let throw = Command::Velocity(VelocityArgs::new(spawn.velocity, spawn.spin)?);
        let throw = (spawn.velocity != Vec3::ZERO || spawn.spin != Vec3::ZERO).then_some(throw);
        let proportions @ Proportions { size, mass, .. } = spawn.proportions(&pool.rig)?;
        let scaling = Command::Proportions(ScaleArgs { size, mass, ..ScaleArgs::default() });
        let scaling = (proportions != Proportions::OF_RIG).then_some(scaling);
        scaling.iter().try_for_each(|command| pool.kind.admit(command))?;
        let rest = match &pool.kind {
            PoolKind::Rigid => starting_commands(&pool.rig, &spawn, play)?,
            PoolKind::Particles(particles) => particles::starting_commands(particles, &pool.rig, &spawn)?,
        };
        if !rest.pose.is_empty() {
            self.sim.use_pose_buffer(rig)?;
        }

        let pool = &mut self.sim.pools[rig.0 as usize];
        let (slot, generation) = pool.slots.take();
        pool.slots.user_data_mut()[slot as usize] = spawn.user_data;
        let id = pool.handle(slot, generation);
        if pool.set_proportions(slot, proportions) {
            self.sim.share_reaches();
        }
        let mut ragdoll = Ragdoll { world: self, id };
        [Command::Spawn(first)].into_iter().chain(scaling).for_each(|command| ragdoll.send(command));
        ragdoll.send_posed(rest)?;
        if let Some(throw) = throw {
            ragdoll.send(throw);
        }
        Ok(ragdoll.id)
    }

    /// Removes a ragdoll and its severed pieces, and frees their slots. Sleepers that it held up wake.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn despawn(&mut self, id: RagdollId) -> Result<()> {
        self.sim.despawn(self.sim.resolve(id)?);
        Ok(())
    }

    /// Commands a ragdoll.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn ragdoll(&mut self, id: RagdollId) -> Result<Ragdoll<'_>> {
        Ok(Ragdoll { id: self.sim.resolve(id)?, world: self })
    }
}

#[allow(clippy::missing_errors_doc, reason = "the type says it once")]
impl Ragdoll<'_> {
    pub(super) fn pool(&self) -> &Pool {
        &self.world.sim.pools[self.id.rig.0 as usize]
    }

    pub(super) fn send(&mut self, command: Command) {
        match command {
            Command::Reset(_) | Command::Teleport(_) => self.world.sim.end_holds(self.id, 0..=ATTACHMENT, false),
            Command::Deactivate(_) => self.world.sim.end_holds(self.id, 0..SPRINGS, false),
            _ => {}
        }
        self.world.sim.outbox.commands.push((self.id, command));
    }

    fn send_posed(&mut self, PosedCommands { commands, pose }: PosedCommands) -> Result<&mut Self> {
        if !pose.is_empty() {
            self.set_pose_rows(pose)?;
        }
        commands.into_iter().for_each(|command| self.send(command));
        Ok(self)
    }

    fn set_pose_rows(&mut self, rows: Vec<Row>) -> Result<()> {
        self.world.sim.use_pose_buffer(self.id.rig)?;
        self.world.sim.outbox.poses.insert((self.id.rig, self.id.slot), rows);
        Ok(())
    }

    fn try_send(&mut self, command: Result<Command>) -> Result<&mut Self> {
        let command = command?;
        self.pool().kind.admit(&command)?;
        if matches!(command, Command::Deactivate(_) | Command::Recover(_)) && self.is_piece() {
            return Err(Error::invalid("command", "a severed piece has no animation to return to"));
        }
        self.send(command);
        Ok(self)
    }

    fn set_flags(&mut self, flags: u32, on: bool) -> &mut Self {
        self.send(Command::Flags(FlagArgs {
            raised: if on { flags } else { 0 },
            cleared: flags,
            ..FlagArgs::default()
        }));
        self
    }

    fn body<'a>(&self, limb: impl Into<Limb<'a>>) -> Result<usize> {
        limb.into().index_in(&self.pool().rig)
    }

    /// Plays a clip or a mix. While the ragdoll gets up, this is what it returns to.
    pub fn play(&mut self, playback: impl Into<Playback>) -> Result<&mut Self> {
        self.try_send(self.pool().play_arguments(self.id.rig, playback.into()).map(Command::Play))
    }

    /// Follows a pose in place of a clip: a local transform for each bone of the rig's skeleton. Give one every frame.
    /// One that was spawned in this frame starts in the pose.
    /// A particle ragdoll is put in the pose once, at rest, where it was spawned or last teleported.
    pub fn set_pose(&mut self, local: &[Transform]) -> Result<&mut Self> {
        let pose = posed::model_pose(self.pool().rig.skeleton(), local)?;
        match &self.pool().kind {
            PoolKind::Rigid => self.send_posed(posed::following(&pose)),
            PoolKind::Particles(particles) => self.send_posed(particles::at_rest_in(particles, &pose)?),
        }
    }

    /// Follows its part of the rig's [pose buffer](crate::GpuWorld::pose_buffer), until the next [`play`](Self::play).
    /// The CPU back end has no such buffer, and refuses.
    pub fn follow_pose_buffer(&mut self) -> Result<&mut Self> {
        self.pool().kind.admit(&Command::Play(PlayArgs::default()))?;
        if !self.world.shares_pose_buffers {
            return Err(Error::invalid("pose source", "the CPU back end has no pose buffer; use `set_pose`"));
        }
        self.world.sim.use_pose_buffer(self.id.rig)?;
        Ok(self.set_flags(HOST_POSED | AIM_MOVES, true))
    }

    /// Moves the animation's root, evenly over the next frame's time. An animated ragdoll goes with it, and so does an
    /// active one, unless it staggers, is blocked or is down. It is then [left behind](crate::Summary::left_behind),
    /// and catches up when it can. One that is getting up stays where it is.
    pub fn move_root(&mut self, position: impl Into<Position>, rotation: impl Into<Rotation>) -> Result<&mut Self> {
        self.try_send(PlaceArgs::at(position, rotation).map(Command::MoveRoot))
    }

    /// Keeps the animation's root moving at a velocity in world axes, so that a clip that walks on the spot travels.
    /// One that is held up goes on from where it is, and after a get-up it goes the way that it then faces.
    pub fn set_root_velocity(&mut self, velocity: impl Into<Vector>) -> Result<&mut Self> {
        let velocity = check::velocity("root velocity", velocity)?;
        self.try_send(Ok(Command::RootVelocity(PlaceArgs { velocity, ..PlaceArgs::default() })))
    }

    /// Puts the ragdoll elsewhere at once, in its animation's pose. A simulated one stays simulated.
    pub fn teleport(&mut self, position: impl Into<Position>, rotation: impl Into<Rotation>) -> Result<&mut Self> {
        self.try_send(PlaceArgs::at(position, rotation).map(Command::Teleport))
    }

    /// Makes it whole and animated at once, at the root that the host last gave it. A prop falls from there anew. A
    /// severed piece goes with the reset of its ragdoll, and ignores one of its own.
    pub fn reset(&mut self) -> &mut Self {
        self.return_to_root();
        if self.pool().rig.is_prop() {
            self.send(Command::Activate(BlendArgs::default()));
        }
        self
    }

    fn return_to_root(&mut self) {
        if !self.is_piece() {
            self.world.sim.mend(self.id);
            self.send(Command::Reset(PlaceArgs::default()));
        }
    }

    /// Hands it to physics, in place and with each limb's velocity of the moment. One that is simulated already is only
    /// woken: if it has fallen, it stays down until it [recovers](Self::recover).
    pub fn activate(&mut self, blend: impl Into<Blend>) -> Result<&mut Self> {
        self.try_send(blend.into().arguments().map(Command::Activate))
    }

    /// Activates it with a velocity in place of the animation's, and an impulse shared as in a [hit](Self::hit).
    pub fn activate_with(
        &mut self,
        blend: impl Into<Blend>,
        velocity: impl Into<Vector>,
        impulse: impl Into<Vector>,
        point: impl Into<Position>,
    ) -> Result<&mut Self> {
        let (hit, blend) = (BlowArgs::at(point, impulse)?, blend.into().arguments()?);
        let throw = VelocityArgs::new(velocity, Vec3::ZERO)?;
        for command in [Command::Activate(blend), Command::Velocity(throw), Command::Hit(hit)] {
            self.send(command);
        }
        Ok(self)
    }

    /// Blends back to the animation at the root that the host last gave it, wherever the body has got to.
    pub fn deactivate(&mut self, blend: impl Into<Blend>) -> Result<&mut Self> {
        self.try_send(blend.into().arguments().map(Command::Deactivate))
    }

    /// Blends back to the animation where the body is, getting up first if it is lying.
    /// [`Summary::root_position`](crate::Summary::root_position) then tells where it stands. One that has no ground
    /// under it or no room to stand stays simulated, and recovers once it has both.
    pub fn recover(&mut self, seconds: f32) -> Result<&mut Self> {
        self.try_send(Blend::from(seconds).arguments().map(Command::Recover))
    }

    /// Has it [recover](Self::recover) by itself: after a fall once it is still, and after a blow that activated it
    /// once it has got over that, which makes the blow a flinch. The dead, and those without strength, stay down.
    pub fn set_auto_recover(&mut self, on: bool) -> &mut Self {
        self.set_flags(AUTO_RECOVERS, on)
    }

    /// Drops all its muscles for a while, activating it if need be.
    pub fn knock_out(&mut self, seconds: f32) -> Result<&mut Self> {
        self.try_send(Blend::from(seconds).arguments().map(Command::KnockOut))
    }

    /// Switched off, it is reset to its animation and has no bodies for anything to hit. Activating switches it on.
    pub fn set_simulated(&mut self, on: bool) -> &mut Self {
        if !on {
            self.return_to_root();
        }
        self.set_flags(SWITCHED_OFF, !on && !self.is_piece())
    }

    /// Holds its root body exactly where the animation has it, whatever pulls at the rest.
    pub fn set_pinned(&mut self, on: bool) -> &mut Self {
        self.set_flags(PINNED, on)
    }

    /// Whether a biped keeps its balance, steps and braces for a fall. Without that it only follows its clip.
    pub fn set_balance(&mut self, on: bool) -> &mut Self {
        self.set_flags(BALANCES, on && self.pool().rig.biped().is_some());
        self.set_flags(STAGGERS, false)
    }

    /// Gives a simulated ragdoll the motion of one rigid body, in m/s and in rad/s about its centre of mass.
    pub fn set_velocity(&mut self, velocity: impl Into<Vector>, spin: impl Into<Vector>) -> Result<&mut Self> {
        self.try_send(VelocityArgs::new(velocity, spin).map(Command::Velocity))
    }

    /// Chooses the ragdolls and colliders that it collides with, and the queries that find it.
    pub fn set_layers(&mut self, layers: Layers) -> &mut Self {
        self.send(Command::Layers(WordArgs::new(layers.word())));
        self
    }

    /// Gives it a floor of its own at this height, or with `None` the world's again.
    pub fn set_floor(&mut self, height: Option<f32>) -> Result<&mut Self> {
        let Some(height) = height else { return Ok(self.set_flags(OWN_FLOOR, false)) };
        self.try_send(check::position("floor", [0.0, height, 0.0]).map(|_| Command::Floor(NumberArgs::new(height))))
    }

    /// Sets the colour that its [`Instance`](crate::Instance) carries: red, green, blue and alpha in sRGB.
    pub fn set_tint(&mut self, tint: [u8; 4]) -> &mut Self {
        self.send(Command::Tint(WordArgs::new(u32::from_le_bytes(tint))));
        self
    }
}
