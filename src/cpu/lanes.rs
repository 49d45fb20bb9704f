//! What a block of lanes can reach: the twin of `shaders/memory.wgsl`, function by function.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32};

use fearless_simd::prelude::*;

use super::memory::{Memory, PoolMemory};
use super::rows::{SharedRow, gather, scatter};
use super::vectors::{Floats, Mask, Words};
use crate::sim::layout::{MAX_NEIGHBOURS, Params, PoolParams, Row};

/// One row of scratch: each of its four words, for every lane.
pub type WideRow<S> = [<S as Simd>::u32s; 4];
/// The words of `Params`, and then those of `PoolParams`.
pub type ParamWords = [u32; (size_of::<Params>() + size_of::<PoolParams>()) / 4];

/// What `enlist` leaves for a slot: its list plus one, and this if it has neighbours.
pub const CROWDED: u8 = 0x80;

#[derive(Clone, Copy)]
pub struct Lanes<'a, S: Simd> {
    pub simd: S,
    pub params: &'a ParamWords,
    pub table: &'a [Row],
    pub scratch: &'a [Cell<WideRow<S>>],
    pub contacts: &'a [Cell<WideRow<S>>],
    pub far: &'a Far<'a, S>,
}

/// What is reached less often, and so need not be kept in registers.
pub struct Far<'a, S: Simd> {
    pub memory: &'a Memory,
    pub pool: &'a PoolMemory,
    /// The index of the block's first lane.
    pub first_lane: u32,
    /// The fields of each lane's `Proportions`, and the bits of its `Absence`.
    pub proportions: [S::f32s; 3],
    pub absent_bodies: [S::u32s; 2],
}

/// Reading and writing the rows of a buffer that all threads share.
macro_rules! shared_rows {
    ($($(get $get:ident)? $(set $set:ident)? in $($field:ident).+;)+) => {$(
        shared_rows!(@one [$($get)?] [$($set)?] $($field).+);
    )+};
    (@one [$get:ident] [$($set:ident)?] $($field:ident).+) => {
        #[inline(always)]
        pub fn $get(self, on: Mask<S>, at: Words<S>) -> [Words<S>; 4] {
            gather_shared(self.simd, on, at, &self.far.$($field).+)
        }
        shared_rows!(@one [] [$($set)?] $($field).+);
    };
    (@one [] [$set:ident] $($field:ident).+) => {
        #[inline(always)]
        pub fn $set(self, on: Mask<S>, at: Words<S>, value: [Words<S>; 4]) {
            scatter_shared(self.simd, on, at, value, &self.far.$($field).+);
        }
    };
    (@one [] [] $($field:ident).+) => {};
}

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    pub fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        self.simd.vectorize(work)
    }

    #[inline(always)]
    pub fn float(self, value: f32) -> Floats<S> {
        Floats(S::f32s::splat(self.simd, value))
    }

    #[inline(always)]
    pub fn word(self, value: u32) -> Words<S> {
        Words(S::u32s::splat(self.simd, value))
    }

    #[inline(always)]
    pub fn mask(self, value: bool) -> Mask<S> {
        Mask(S::mask32s::splat(self.simd, value))
    }

    #[inline(always)]
    pub fn parameter_floats(self, word: usize) -> Floats<S> {
        self.float(f32::from_bits(self.params[word]))
    }

    #[inline(always)]
    pub fn parameter_words(self, word: usize) -> Words<S> {
        self.word(self.params[word])
    }

    #[inline(always)]
    pub fn parameter_index(self, word: usize) -> i32 {
        self.params[word].cast_signed()
    }

    #[inline(always)]
    pub fn lane_index(self, _on: Mask<S>) -> Words<S> {
        Words(S::u32s::from_fn(self.simd, |lane| self.far.first_lane + lane as u32))
    }

    /// Rust keeps the order of a sum, so floats do here.
    #[inline(always)]
    pub fn whole_difference(self, _on: Mask<S>, to: [Floats<S>; 3], start: [Floats<S>; 3]) -> [Floats<S>; 3] {
        [to[0].minus(start[0]), to[1].minus(start[1]), to[2].minus(start[2])]
    }

    #[inline(always)]
    pub fn own_proportions(self, _on: Mask<S>) -> [Floats<S>; 3] {
        [Floats(self.far.proportions[0]), Floats(self.far.proportions[1]), Floats(self.far.proportions[2])]
    }

    #[inline(always)]
    pub fn absent_bodies(self, _on: Mask<S>) -> [Words<S>; 2] {
        [Words(self.far.absent_bodies[0]), Words(self.far.absent_bodies[1])]
    }

    /// The lists themselves are made afterwards, in the order of the slots, which keeps memory access in order.
    #[inline(always)]
    pub fn enlist(self, on: Mask<S>, _ragdoll: Words<S>, list: Words<S>, is_crowded: Mask<S>) {
        let marks = list.plus(self.word(1)).or(self.word(CROWDED.into()).chosen_by(is_crowded, self.word(0)));
        let slots: &[AtomicU8] = &self.far.pool.lists[self.far.first_lane as usize..];
        on.lanes().for_each(|lane| slots[lane].store(marks.0[lane] as u8, Relaxed));
    }

    #[inline(always)]
    pub fn table_row(self, _on: Mask<S>, at: i32) -> [Words<S>; 4] {
        let [x, y, z, w] = &self.table[at as u32 as usize];
        [self.word(*x), self.word(*y), self.word(*z), self.word(*w)]
    }

    #[inline(always)]
    pub fn table_indices(self, _on: Mask<S>, at: i32) -> [i32; 4] {
        bytemuck::cast(self.table[at as u32 as usize])
    }

    #[inline(always)]
    pub fn gather_table_row(self, on: Mask<S>, at: Words<S>) -> [Words<S>; 4] {
        gather_plain(self.simd, on, at, self.table)
    }

    #[inline(always)]
    pub fn pose_row(self, on: Mask<S>, at: Words<S>) -> [Words<S>; 4] {
        gather_plain(self.simd, on, at, &self.far.pool.poses)
    }

    shared_rows! {
        get state_row set set_state_row in memory.state;
        set set_result_row in memory.results;
        get palette_row set set_palette_row in pool.palette;
        set set_previous_palette_row in pool.previous_palette;
        get instance_row set set_instance_row in pool.instances;
        get shown_body_row set set_shown_body_row in pool.bodies;
    }

    #[inline(always)]
    pub fn set_state_xyz(self, on: Mask<S>, at: Words<S>, [x, y, z]: [Words<S>; 3]) {
        scatter(on, at, [x, y, z, z], &self.far.memory.state, |row, value| {
            let ([x, y, z, _], [.., w]): (Row, Row) = (bytemuck::cast(value), bytemuck::cast(row.get()));
            row.set(bytemuck::cast([x, y, z, w]));
        });
    }

    #[inline(always)]
    pub fn mail_row(self, on: Mask<S>, at: Words<S>, _is_own: Mask<S>) -> [Words<S>; 4] {
        self.state_row(on, at)
    }

    #[inline(always)]
    pub fn set_mail_row(self, on: Mask<S>, at: Words<S>, _is_own: Mask<S>, value: [Words<S>; 4]) {
        self.set_state_row(on, at, value);
    }

    #[inline(always)]
    pub fn set_mail_xyz(self, on: Mask<S>, at: Words<S>, _is_own: Mask<S>, value: [Words<S>; 3]) {
        self.set_state_xyz(on, at, value);
    }

    #[inline(always)]
    pub fn scratch_row(self, _on: Mask<S>, at: i32) -> [Words<S>; 4] {
        wide_row(&self.scratch[at as u32 as usize])
    }

    #[inline(always)]
    pub fn set_scratch_row(self, on: Mask<S>, at: i32, value: [Words<S>; 4]) {
        set_wide_row(&self.scratch[at as u32 as usize], on, value);
    }

    #[inline(always)]
    pub fn contact_row(self, _on: Mask<S>, at: i32) -> [Words<S>; 4] {
        wide_row(&self.contacts[at as u32 as usize])
    }

    #[inline(always)]
    pub fn set_contact_row(self, on: Mask<S>, at: i32, value: [Words<S>; 4]) {
        set_wide_row(&self.contacts[at as u32 as usize], on, value);
    }

    /// Lanes mostly agree on the row, so this writes once for each row that any of them names.
    #[inline(always)]
    pub fn scatter_contact_row(self, mut on: Mask<S>, at: Words<S>, value: [Words<S>; 4]) {
        while let Some(lane) = on.lanes().next() {
            let same = on.and(at.equals(self.word(at.0[lane])));
            set_wide_row(&self.contacts[at.0[lane] as usize], same, value);
            on = on.and(same.inverted());
        }
    }

    #[inline(always)]
    fn atomics(self, on: Mask<S>, at: Words<S>, value: Words<S>, change: impl Fn(&AtomicU32, u32) -> u32) -> Words<S> {
        let mut old = self.word(0);
        for lane in on.lanes() {
            if let Some(word) = self.far.memory.atomics.get(at.0[lane] as usize) {
                old.0[lane] = change(word, value.0[lane]);
            }
        }
        old
    }

    #[inline(always)]
    pub fn atomic_word(self, on: Mask<S>, at: Words<S>) -> Words<S> {
        // Reading all the lanes costs less than the mispredicted end of a loop over those that are on.
        let (atomics, at) = (&self.far.memory.atomics, at.chosen_by(on, self.word(0)));
        let word = |lane: usize| atomics.get(at.0[lane] as usize).map_or(0, |word| word.load(Relaxed));
        Words(S::u32s::from_fn(self.simd, word))
    }

    #[inline(always)]
    pub fn set_atomic_word(self, on: Mask<S>, at: Words<S>, value: Words<S>) {
        self.atomics(on, at, value, |word, value| {
            word.store(value, Relaxed);
            0
        });
    }

    /// Lane by lane, since each moves a different number of words.
    #[inline(always)]
    pub fn insert_sorted(self, on: Mask<S>, list: Words<S>, count: Words<S>, entry: Words<S>) {
        for lane in on.lanes() {
            let list = &self.far.memory.atomics[list.0[lane] as usize..][..MAX_NEIGHBOURS as usize];
            let (mut place, entry) = (count.0[lane] as usize, entry.0[lane]);
            let put = |place: usize, word: u32| list.get(place).map(|held| held.store(word, Relaxed));
            while let Some(before) =
                place.checked_sub(1).map(|k| list[k].load(Relaxed)).filter(|&before| before > entry)
            {
                put(place, before);
                place -= 1;
            }
            put(place, entry);
        }
    }

    #[inline(always)]
    pub fn atomic_add(self, on: Mask<S>, at: Words<S>, value: Words<S>) -> Words<S> {
        self.atomics(on, at, value, |word, value| word.fetch_add(value, Relaxed))
    }

    #[inline(always)]
    pub fn atomic_exchange(self, on: Mask<S>, at: Words<S>, value: Words<S>) -> Words<S> {
        self.atomics(on, at, value, |word, value| word.swap(value, Relaxed))
    }

    #[inline(always)]
    pub fn atomic_or(self, on: Mask<S>, at: Words<S>, value: Words<S>) {
        self.atomics(on, at, value, |word, value| word.fetch_or(value, Relaxed));
    }

    #[inline(always)]
    pub fn atomic_max(self, on: Mask<S>, at: Words<S>, value: Words<S>) {
        self.atomics(on, at, value, |word, value| word.fetch_max(value, Relaxed));
    }
}

#[inline(always)]
fn wide_row<S: Simd>(row: &Cell<WideRow<S>>) -> [Words<S>; 4] {
    let [x, y, z, w] = row.as_array_of_cells();
    [Words(x.get()), Words(y.get()), Words(z.get()), Words(w.get())]
}

#[inline(always)]
fn set_wide_row<S: Simd>(row: &Cell<WideRow<S>>, on: Mask<S>, value: [Words<S>; 4]) {
    let [x, y, z, w] = row.as_array_of_cells();
    x.set(on.0.select(value[0].0, x.get()));
    y.set(on.0.select(value[1].0, y.get()));
    z.set(on.0.select(value[2].0, z.get()));
    w.set(on.0.select(value[3].0, w.get()));
}

// These three are called from hundreds of places. `vectorize` makes each a function that the compiler may leave a call.

#[inline(always)]
fn gather_shared<S: Simd>(simd: S, on: Mask<S>, at: Words<S>, rows: &[SharedRow]) -> [Words<S>; 4] {
    simd.vectorize(
        #[inline(always)]
        move || gather(simd, on, at, rows, SharedRow::get),
    )
}

#[inline(always)]
fn gather_plain<S: Simd>(simd: S, on: Mask<S>, at: Words<S>, rows: &[Row]) -> [Words<S>; 4] {
    simd.vectorize(
        #[inline(always)]
        move || gather(simd, on, at, rows, |row| bytemuck::cast(*row)),
    )
}

#[inline(always)]
fn scatter_shared<S: Simd>(simd: S, on: Mask<S>, at: Words<S>, value: [Words<S>; 4], rows: &[SharedRow]) {
    simd.vectorize(
        #[inline(always)]
        move || scatter(on, at, value, rows, SharedRow::set),
    );
}
