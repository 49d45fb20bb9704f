//! Splits the ragdolls that have neighbours into groups that share none.
//!
//! A group is solved from start to end on its own, so its scratch stays in the cache and serves the next group after
//! it. Grouping changes no result, since none depends on which lane a ragdoll gets.

use std::sync::atomic::Ordering::Relaxed;

use super::memory::Memory;
use crate::sim::batch::Phase;
use crate::sim::layout::{SLOT_BITS, SLOT_NEIGHBOUR_COUNT, SLOT_NEIGHBOURS, SLOT_WORDS};

/// Islands are added to a group until it has this many ragdolls for each lane that it leaves idle.
const RAGDOLLS_PER_IDLE_LANE: usize = 16;
const SMALLEST_GROUP: usize = 48;

/// A ragdoll on one of a pool's lists.
#[derive(Clone, Copy)]
pub struct Member {
    /// The index of its pool's run in the phase.
    pub run: usize,
    pub mark: u8,
    /// Among all the world's slots.
    pub slot: u32,
    /// The address of its state.
    pub row: u32,
}

/// Each group is ordered by list, and then by the number of neighbours, because a block takes as long as its busiest
/// lane.
pub fn groups(memory: &Memory, phase: &Phase, members: Vec<Member>, lanes: usize) -> Vec<Vec<Member>> {
    let neighbours = |member: &Member| {
        let words = &memory.atomics[(phase.params.slots + member.slot * SLOT_WORDS) as usize..];
        let count = words[SLOT_NEIGHBOUR_COUNT as usize].load(Relaxed) as usize;
        words[SLOT_NEIGHBOURS as usize..][..count].iter().map(|entry| entry.load(Relaxed) & ((1 << SLOT_BITS) - 1))
    };
    let mut islands = Islands::of(&members);
    for member in &members {
        neighbours(member).for_each(|neighbour| islands.join(member.slot, neighbour));
    }
    phase.tied_slots.iter().for_each(|&[first, second]| islands.join(first, second));
    let mut ordered: Vec<(u32, Member)> = members.iter().map(|&member| (islands.root(member.slot), member)).collect();
    ordered.sort_by_key(|&(root, _)| root);

    let mut groups: Vec<Vec<Member>> = Vec::new();
    let is_full =
        |size: usize| size >= SMALLEST_GROUP.max((size.next_multiple_of(lanes) - size) * RAGDOLLS_PER_IDLE_LANE);
    for island in ordered.chunk_by(|a, b| a.0 == b.0) {
        let island = island.iter().map(|&(_, member)| member);
        match groups.last_mut().filter(|group| !is_full(group.len())) {
            Some(group) => group.extend(island),
            None => groups.push(island.collect()),
        }
    }
    for group in &mut groups {
        group.sort_by_cached_key(|member| (member.run, member.mark, neighbours(member).len()));
    }
    groups
}

/// Union-find over slots. Only members have a parent: nothing is solved for a sleeping or animated neighbour, so it
/// joins no islands.
struct Islands(Vec<Option<u32>>);

impl Islands {
    fn of(members: &[Member]) -> Self {
        let mut parents = vec![None; members.iter().map(|member| member.slot as usize + 1).max().unwrap_or(0)];
        members.iter().for_each(|member| parents[member.slot as usize] = Some(member.slot));
        Self(parents)
    }

    fn root(&mut self, mut slot: u32) -> u32 {
        while let Some(parent) = self.0[slot as usize].filter(|&parent| parent != slot) {
            self.0[slot as usize] = self.0[parent as usize];
            slot = parent;
        }
        slot
    }

    fn join(&mut self, first: u32, second: u32) {
        if [first, second].iter().all(|&slot| self.0.get(slot as usize).is_some_and(Option::is_some)) {
            let (a, b) = (self.root(first), self.root(second));
            self.0[a.max(b) as usize] = Some(a.min(b));
        }
    }
}
