//! Springs, attachments and cuts in a snapshot. A ragdoll is named by the place of its pool there, and its slot.

use std::collections::HashSet;

use glam::{Quat, Vec2, Vec3};

use super::fields::{Fields, Writer, refusal};
use super::state::StoredPool;
use crate::Result;
use crate::sim::collider::set::ColliderSet;
use crate::sim::handles::RagdollId;
use crate::sim::layout::*;
use crate::sim::ties::{ATTACHMENT, CutSpec, HoldSpec, Target, TieSet};
use crate::sim::{Simulation, check};

/// The index of a ragdoll's pool today, and its slot. It gets its handle once the pools have been restored.
type Address = (usize, u32);

pub struct StoredHold {
    owner: Address,
    number: u32,
    /// The ragdoll and the body at the far end. Where there is one, the target of `hold` means nothing yet.
    limb: Option<(Address, u32)>,
    hold: HoldSpec,
}

pub struct StoredCut {
    source: Address,
    body: u32,
    pub piece: Address,
    is_ordered: bool,
    impulse: Option<f32>,
}

pub fn write(sim: &Simulation, writer: &mut Writer) {
    let indices: Vec<u32> = sim.live_pools().map(|pool| pool.index as u32).collect();
    let name = |id: RagdollId| [indices.partition_point(|&index| index < id.rig.0) as u32, id.slot];
    for (&(owner, number), hold) in &sim.ties.holds {
        let mut fields = Writer::default();
        fields
            .value("owner", name(owner))
            .value("number, body, joint and options", [number, hold.body, hold.joint, hold.options])
            .value("point", hold.point)
            .value("place", hold.place)
            .value("rotation", hold.rotation.to_array())
            .value("stiffness, damping and most", [hold.stiffness, hold.damping, hold.max_force])
            .value("break force", hold.break_force);
        match hold.target {
            Target::World => &mut fields,
            Target::Collider(collider) => fields.value("collider", collider.slot),
            Target::Limb(other, body) | Target::Holder(other, body) => {
                fields.value("other", name(other)).value("other body", body)
            }
        };
        writer.nest("hold", &fields);
    }
    for (&(source, body), cut) in sim.ties.cuts() {
        let mut fields = Writer::default();
        fields
            .value("source", name(source))
            .value("body", body)
            .value("piece slot", cut.piece.slot)
            .value("is ordered", u32::from(cut.is_ordered))
            .list("impulse", cut.impulse.as_slice());
        writer.nest("cut", &fields);
    }
}

/// A rigid ragdoll of the snapshot that has this body.
fn address_of([place, slot]: [u32; 2], body: u32, stored: &[StoredPool], sim: &Simulation) -> Result<Address> {
    let has_body = |stored: &&StoredPool| {
        let (pool, generation) = (&sim.pools[stored.index], stored.slots.generations().get(slot as usize));
        pool.kind.is_rigid() && (body as usize) < pool.rig.bodies().len() && generation.is_some_and(|g| g % 2 == 1)
    };
    let found = stored.get(place as usize).filter(has_body).map(|stored| (stored.index, slot));
    found.ok_or_else(|| refusal("a spring or a cut names a body that it does not have"))
}

pub fn read_cuts(fields: &Fields<'_>, stored: &[StoredPool], sim: &Simulation) -> Result<Vec<StoredCut>> {
    let read = |fields: &Fields<'_>| {
        let (name, body): ([u32; 2], u32) = (fields.value("source")?, fields.value("body")?);
        Ok(StoredCut {
            source: address_of(name, body, stored, sim)?,
            body,
            piece: address_of([name[0], fields.value("piece slot")?], body, stored, sim)?,
            is_ordered: fields.value::<u32>("is ordered")? != 0,
            impulse: fields
                .optional("impulse")?
                .map(|impulse| check::positive("breaking impulse", impulse))
                .transpose()?,
        })
    };
    let cuts: Vec<StoredCut> = fields.nested("cut")?.iter().map(read).collect::<Result<_>>()?;
    let pieces: HashSet<Address> = cuts.iter().map(|cut| cut.piece).collect();
    let joints: HashSet<(Address, u32)> = cuts.iter().map(|cut| (cut.source, cut.body)).collect();
    let is_odd = |cut: &StoredCut| cut.body == 0 || pieces.contains(&cut.source);
    if pieces.len().min(joints.len()) < cuts.len() || cuts.iter().any(is_odd) {
        return Err(refusal("its cuts contradict each other"));
    }
    Ok(cuts)
}

/// The stored pools' rows must have been checked.
pub fn read_holds(
    fields: &Fields<'_>,
    stored: &[StoredPool],
    colliders: &ColliderSet,
    sim: &Simulation,
) -> Result<Vec<StoredHold>> {
    let mut holds = Vec::new();
    for fields in fields.nested("hold")? {
        holds.push(read_hold(&fields, stored, colliders, sim)?);
    }
    for (place, pool) in (0..).zip(stored).filter(|(_, pool)| sim.pools[pool.index].kind.is_rigid()) {
        for (slot, _) in pool.slots.iter().filter(|_| pool.parts[0].lacks::<Ties>()) {
            let Some(hold) = spring_of_old(pool, slot) else { continue };
            holds.push(StoredHold {
                owner: address_of([place, slot], hold.body, stored, sim)?,
                number: 0,
                limb: None,
                hold,
            });
        }
    }
    holds.iter().try_for_each(|stored| check_numbers(&stored.hold))?;
    Ok(holds)
}

fn read_hold(
    fields: &Fields<'_>,
    stored: &[StoredPool],
    colliders: &ColliderSet,
    sim: &Simulation,
) -> Result<StoredHold> {
    let [number, body, joint, options]: [u32; 4] = fields.value("number, body, joint and options")?;
    let [stiffness, damping, max_force] = fields.value("stiffness, damping and most")?;
    let owner = address_of(fields.value("owner")?, body, stored, sim)?;
    let limb = fields.optional("other")?.map(|name| {
        let body = fields.value("other body")?;
        address_of(name, body, stored, sim).map(|address| (address, body))
    });
    let limb = limb.transpose()?;
    let is_prop = |(pool, _): Address| sim.pools[pool].rig.is_prop();
    let is_attachment = number == ATTACHMENT && is_prop(owner) && limb.is_some_and(|(holder, _)| !is_prop(holder));
    if !(number < SPRINGS || is_attachment) || limb.is_some_and(|(other, _)| other == owner) {
        return Err(refusal("it has a spring or an attached prop that no world could"));
    }
    let mut target = Target::World;
    if let Some(slot) = fields.optional::<u32>("collider")? {
        let id = colliders.slots.collider(slot, colliders.slots.generations().get(slot as usize).copied().unwrap_or(0));
        colliders.get(id).map_err(|_| refusal("a spring names a collider that it does not have"))?;
        target = Target::Collider(id);
    }
    let (point, place, break_force) = (fields.value("point")?, fields.value("place")?, fields.value("break force")?);
    let rotation = Quat::from_array(fields.value("rotation")?);
    let hold =
        HoldSpec { body, point, target, joint, place, rotation, options, stiffness, damping, max_force, break_force };
    Ok(StoredHold { owner, number, limb, hold })
}

fn check_numbers(hold: &HoldSpec) -> Result<()> {
    check::velocity("point on a limb", hold.point)?;
    check::position("target of a spring", hold.place)?;
    check::rotation("rotation of a spring", hold.rotation)?;
    let mut strengths = [hold.stiffness, hold.damping, hold.max_force].into_iter().flat_map(|pair| pair.to_array());
    strengths.try_for_each(|value| check::not_negative("strength of a spring", value).map(drop))
}

/// Before there were several springs, a ragdoll's one spring was in its state.
fn spring_of_old(pool: &StoredPool, slot: u32) -> Option<HoldSpec> {
    let word = |name: &str| pool.parts[0].stored_word(name, &pool.rows[slot as usize * pool.stride as usize..]);
    let number = |name: &str| f32::from_bits(word(name));
    let vector = |name: &str| Vec3::from(["x", "y", "z"].map(|axis| number(&format!("{name}.{axis}"))));
    (word("Status.flags") & GRABBED != 0).then(|| HoldSpec {
        body: pool.refit.as_ref().map_or(word("Grab.body"), |refit| refit.heir(word("Grab.body"))),
        point: vector("Grab.point"),
        target: Target::World,
        joint: NOTHING,
        place: check::joined(vector("Origin.point"), vector("Grab.goal")),
        rotation: Quat::IDENTITY,
        options: if word("Grab.one_step") != 0 { HOLD_FOR_ONE_STEP } else { 0 },
        stiffness: Vec2::new(0.0, number("Grab.stiffness")),
        damping: Vec2::new(0.0, number("Grab.damping")),
        max_force: Vec2::new(0.0, number("Grab.max_force")),
        break_force: f32::MAX,
    })
}

/// The pools must have been restored.
pub fn restore(sim: &mut Simulation, holds: Vec<StoredHold>, cuts: &[StoredCut]) {
    let handle =
        |(pool, slot): Address| sim.pools[pool].handle(slot, sim.pools[pool].slots.generations()[slot as usize]);
    let mut ties = TieSet::default();
    for StoredHold { owner, number, limb, mut hold } in holds {
        if let Some((other, body)) = limb {
            hold.target = if number == ATTACHMENT { Target::Holder } else { Target::Limb }(handle(other), body);
        }
        ties.holds.insert((handle(owner), number), hold);
    }
    for cut in cuts {
        let spec = CutSpec { piece: handle(cut.piece), is_ordered: cut.is_ordered, impulse: cut.impulse };
        ties.set_cut(handle(cut.source), cut.body, spec);
    }
    sim.ties = ties;
    for &StoredCut { source: (pool, source), piece: (_, piece), .. } in cuts {
        let pool = &mut sim.pools[pool];
        pool.set_proportions(piece, pool.proportions_of(source));
        pool.is_cut = true;
    }
}
