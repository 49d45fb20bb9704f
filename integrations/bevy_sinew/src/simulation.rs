//! The simulation as a resource, with a pool for each character.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::tasks::{AsyncComputeTaskPool, futures_lite};
use sinew::{ClipId, ColliderId, Compiler, Error, GpuWorld, RagdollId, RigId};

use crate::Character;

/// The simulation. It dereferences to Sinew's [`GpuWorld`], for explosions, rays, settings and everything else that has
/// no component.
///
/// The plugin advances it and takes its events. Despawn an entity in place of removing its ragdoll or collider here.
#[derive(Resource, Debug, Deref, DerefMut)]
pub struct Sinew {
    #[deref]
    world: GpuWorld,
    compiler: Compiler,
    pools: HashMap<AssetId<Character>, Pool>,
    ragdolls: HashMap<RagdollId, Entity>,
    pub(crate) colliders: HashMap<ColliderId, Entity>,
}

#[derive(Debug)]
struct Pool {
    rig: RigId,
    character: sinew::Character,
    ragdolls: u32,
    /// Each is added when it is first played, since a file may have dozens that never are.
    clips: HashMap<String, ClipId>,
    /// Unknown until it is first asked for.
    generated_idle: Option<Option<ClipId>>,
}

impl Sinew {
    pub(crate) fn new(device: &RenderDevice, queue: &RenderQueue, settings: sinew::Settings) -> sinew::Result<Self> {
        let world = GpuWorld::new(device.wgpu_device(), queue, settings)?;
        let compiler = world.compiler();
        let background = compiler.clone();
        let compile = async move {
            while background.compile_next() {
                // Bevy compiles its own pipelines on the same threads.
                futures_lite::future::yield_now().await;
            }
        };
        AsyncComputeTaskPool::get().spawn(compile).detach();
        Ok(Self { world, compiler, pools: default(), ragdolls: default(), colliders: default() })
    }

    /// How many of the kernels are compiled, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        self.compiler.progress()
    }

    /// Whether the kernels are compiled. Until then ragdolls and their commands wait, and time stands still for them.
    pub fn is_ready(&self) -> bool {
        let (done, total) = self.progress();
        done == total
    }

    /// The entity of a ragdoll that a ray or an event names, unless that has been despawned.
    pub fn ragdoll_entity(&self, id: RagdollId) -> Option<Entity> {
        self.ragdolls.get(&id).copied()
    }

    /// The entity of a collider that a ray or an event names, unless that has been despawned.
    pub fn collider_entity(&self, id: ColliderId) -> Option<Entity> {
        self.colliders.get(&id).copied()
    }

    /// The clip with this name among those of a rig's [`Character`].
    ///
    /// # Errors
    /// The rig is not a character's, it has no such clip, or the clip does not fit the device.
    pub fn clip(&mut self, rig: RigId, name: &str) -> sinew::Result<ClipId> {
        let pool = self.pools.values_mut().find(|pool| pool.rig == rig).ok_or(Error::Stale { kind: "character" })?;
        if let Some(&clip) = pool.clips.get(name) {
            return Ok(clip);
        }
        let clip = self.world.add_clip(rig, pool.character.clip(name)?)?;
        pool.clips.insert(name.into(), clip);
        Ok(clip)
    }

    /// The standing clip that Sinew generates for a biped, whose get-up ends in it. Other rigs have neither.
    pub(crate) fn generated_idle(&mut self, rig: RigId) -> sinew::Result<Option<ClipId>> {
        let pool = self.pools.values_mut().find(|pool| pool.rig == rig).ok_or(Error::Stale { kind: "character" })?;
        if pool.generated_idle.is_none() {
            let clip = sinew::Clip::idle(pool.character.rig()).ok();
            pool.generated_idle = Some(clip.map(|clip| self.world.add_clip(rig, &clip)).transpose()?);
        }
        Ok(pool.generated_idle.flatten())
    }

    /// The character's pool, with room for `more` ragdolls or for as many as the device can hold.
    pub(crate) fn reserve(
        &mut self,
        asset: AssetId<Character>,
        character: &Character,
        more: u32,
    ) -> sinew::Result<RigId> {
        let Some(pool @ &Pool { rig, .. }) = self.pools.get(&asset) else {
            let capacity = more.next_power_of_two().min(self.world.largest_capacity(character.rig())).max(1);
            let rig = self.world.add_rig(character.rig(), capacity)?;
            self.pools.insert(
                asset,
                Pool { rig, character: character.0.clone(), ragdolls: 0, clips: default(), generated_idle: None },
            );
            return Ok(rig);
        };
        let wanted = pool.ragdolls + more;
        if wanted > self.world.capacity(rig)? {
            match self.world.grow_pool(rig, wanted.next_power_of_two()) {
                Err(Error::Full { capacity, .. }) => self.world.grow_pool(rig, capacity as u32)?,
                grown => grown?,
            }
        }
        Ok(rig)
    }

    pub(crate) fn add_ragdoll(&mut self, entity: Entity, rig: RigId, spawn: sinew::Spawn) -> sinew::Result<RagdollId> {
        let id = self.world.spawn(rig, spawn)?;
        self.ragdolls.insert(id, entity);
        self.pools.values_mut().filter(|pool| pool.rig == rig).for_each(|pool| pool.ragdolls += 1);
        Ok(id)
    }

    pub(crate) fn remove_ragdoll(&mut self, id: RagdollId) {
        if self.ragdolls.remove(&id).is_some() {
            self.pools.values_mut().filter(|pool| pool.rig == id.rig()).for_each(|pool| pool.ragdolls -= 1);
            // The one error is that the ragdoll is gone already.
            _ = self.world.despawn(id);
        }
    }

    /// Removes a character's pool, and returns the entities whose ragdolls were in it.
    pub(crate) fn remove_pool(&mut self, asset: AssetId<Character>) -> Vec<Entity> {
        let Some(Pool { rig, .. }) = self.pools.remove(&asset) else { return Vec::new() };
        // The one error is that the rig is gone already.
        _ = self.world.remove_rig(rig);
        self.ragdolls.extract_if(|id, _| id.rig() == rig).map(|(_, entity)| entity).collect()
    }
}
