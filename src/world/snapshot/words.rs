//! Where each named word of the state is, and how to move words from the places that an older release gave them.

use std::collections::HashMap;

use super::fields::{Fields, Writer, refusal};
use super::names::stored_name;
use crate::Result;
use crate::sim::layout::*;
use crate::sim::pool::{Pool, PoolKind, SPARE_CONTACT_GROUPS};

/// No release will have more rows than this in a group, which keeps sums of sizes from overflowing.
const MOST_ROWS: u32 = 1 << 12;

struct Word {
    /// As it is stored, such as `Pose.center.x`, and `Cursor.time#1` in the second of an array of records.
    name: String,
    at: usize,
    /// Whether its record shares the rows of an earlier one.
    is_alias: bool,
}

/// A run of a slot's rows: `count` times the first `rows` rows of a group of records.
#[derive(Clone, Copy)]
pub struct Part {
    pub group: &'static str,
    pub rows: u32,
    pub count: u32,
}

/// What each slot of a pool is made of, in order.
pub fn parts(pool: &Pool) -> Vec<Part> {
    let bodies = pool.rig.bodies().len() as u32;
    let part = |group: &'static str, rows: u32, count: u32| Part { group, rows, count };
    match pool.kind {
        PoolKind::Particles(_) => {
            vec![
                part("ragdoll", ROOT_AT, 1),
                part("particle_root", ROOT_SIZE, 1),
                part("particle", PARTICLE_ROWS, bodies),
            ]
        }
        PoolKind::Rigid => {
            let is_prop = u32::from(pool.rig.is_prop());
            let mut parts = vec![
                part("ragdoll", RAGDOLL_ROWS, 1),
                part("body", BODY_ROWS, bodies),
                part("spare_contacts", SPARE_CONTACTS_ROWS, is_prop * SPARE_CONTACT_GROUPS),
                part("springs", SPRINGS_ROWS, 1),
                part("prop", PROP_ROWS, is_prop),
            ];
            parts.retain(|part| part.count > 0);
            parts
        }
    }
}

fn words_of(part: Part) -> Vec<Word> {
    let records: Vec<_> =
        STATE_RECORDS.iter().filter(|record| record.0 == part.group && record.1 < part.rows as usize).collect();
    let mut words = Vec::new();
    for (index, &&(_, at, names)) in records.iter().enumerate() {
        let end = records.iter().map(|other| other.1).filter(|&next| next > at).min();
        let owner = records.iter().position(|other| other.1 == at).unwrap_or(index);
        let size = records[owner].2.len().div_ceil(4);
        let rows = (at..=end.unwrap_or(part.rows as usize) - size).step_by(size);
        for (copy, row) in rows.enumerate() {
            words.extend(names.iter().enumerate().map(|(k, name)| Word {
                name: if copy == 0 { stored_name(name) } else { format!("{}#{copy}", stored_name(name)) },
                at: 4 * row + k,
                is_alias: owner != index,
            }));
        }
    }
    words
}

pub fn describe(part: Part) -> Writer {
    let words = words_of(part);
    let names: Vec<&str> = words.iter().map(|word| word.name.as_str()).collect();
    let mut writer = Writer::default();
    writer
        .list("group", part.group.as_bytes())
        .value("rows", part.rows)
        .list("names", names.join(" ").as_bytes())
        .list("places", &words.iter().map(|word| word.at as u32).collect::<Vec<_>>());
    writer
}

/// What a word is where the snapshot lacks it. A new field whose neutral value is not 0 gets a line here.
fn default_of(name: &str) -> u32 {
    if name.starts_with("Proportions.") {
        return 1f32.to_bits();
    }
    if name.contains("rotation.w") || name == "Carry.toughness" { 1f32.to_bits() } else { 0 }
}

/// Makes one part in today's layout from a stored one.
pub struct Translation {
    pub part: Part,
    pub stored_rows: usize,
    /// Each of today's words, and where it was stored.
    words: Vec<(Word, Option<usize>)>,
    /// Where each stored word is, by name.
    stored: HashMap<String, u32>,
}

impl Translation {
    pub fn new(description: &Fields<'_>, part: Part) -> Result<Self> {
        let group = part.group;
        if description.text("group")? != group {
            return Err(refusal(format!("it has another kind of record in place of a {group}'s")));
        }
        let (rows, places) = (description.value::<u32>("rows")?, description.list::<u32>("places")?);
        let names: Vec<&str> = description.text("names")?.split(' ').collect();
        if rows > MOST_ROWS || names.len() != places.len() || places.iter().any(|&place| place >= 4 * rows) {
            return Err(refusal(format!("its description of a {group}'s fields contradicts itself")));
        }
        let stored: HashMap<String, u32> = names.into_iter().map(String::from).zip(places).collect();
        let locate = |word: Word| {
            let place = stored.get(word.name.as_str()).map(|&place| place as usize);
            (word, place)
        };
        Ok(Self { part, stored_rows: rows as usize, words: words_of(part).into_iter().map(locate).collect(), stored })
    }

    /// A word by its stored name, which may have been retired. It is 0 if the snapshot lacks it.
    pub fn stored_word(&self, name: &str, stored: &[Row]) -> u32 {
        self.stored.get(name).map_or(0, |&place| stored.as_flattened()[place as usize])
    }

    /// Whether the snapshot is from before a record existed.
    pub fn lacks<R: Record>(&self) -> bool {
        let first = stored_name(R::WORDS[0]);
        self.words.iter().any(|(word, place)| word.name == first && place.is_none())
    }

    /// Of the records that share another's rows, only the one stored as `live_alias` holds anything.
    pub fn apply(&self, stored: &[Row], group: &mut [Row], live_alias: Option<&str>) {
        let (stored, group) = (stored.as_flattened(), group.as_flattened_mut());
        for (word, place) in &self.words {
            if !word.is_alias || live_alias.is_some_and(|record| word.name.starts_with(record)) {
                group[word.at] = place.map_or_else(|| default_of(&word.name), |place| stored[place]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_by_name_wherever_they_were() {
        let mut description = Writer::default();
        description
            .list("group", b"ragdoll")
            .value("rows", 1u32)
            .list("names", b"Gone.field Cursor.time#1 Counts.tint")
            .list("places", &[0u32, 3, 1]);
        let bytes = description.sealed();
        let translation = Translation::new(
            &Fields::unsealed(&bytes).unwrap(),
            Part { group: "ragdoll", rows: RAGDOLL_ROWS, count: 1 },
        )
        .unwrap();
        let mut rows = vec![Row::default(); RAGDOLL_ROWS as usize];
        translation.apply(&[[9, 7, 9, 2.5f32.to_bits()]], &mut rows, None);
        assert_eq!(Counts::read(&rows), Counts { tint: 7, ..Counts::default() });
        assert_eq!((Cursor::read(&rows).time, Cursor::read(&rows[CURSOR_SIZE as usize..]).time), (0.0, 2.5));
        assert_eq!(Root::read(&rows).rotation, [0.0, 0.0, 0.0, 1.0]);
    }

    #[test]
    fn stored_constants_keep_their_values() {
        #[rustfmt::skip]
        let bits = [
            [
                ASLEEP, SWITCHED_OFF, UNPOSED, FRESH, GHOST, PINNED, AUTO_RECOVERS, BALANCES, WOKEN, GETTING_UP,
                UNMEASURED, FALLEN, PARKED, FAR, HOST_POSED, STEERED, OWN_FLOOR, DISTURBS, AIM_MOVES, AIM_STALE, STAGGERS,
                LIMP, KNOCKED_OUT, HAS_EVENTS, GRABBED, ROOT_ANIMATED, JUMPED, CARRIED, RELEASED, DEAD, CHASES,
                LEFT_BEHIND,
            ].as_slice(),
            &[
                PENDING_IMPACT, PENDING_FELL_ASLEEP, PENDING_WOKE, PENDING_STATE_CHANGED, PENDING_KNOCKED_OUT,
                PENDING_CAME_TO, PENDING_STEPPED, PENDING_LOST_BALANCE, PENDING_FELL, PENDING_RECOVERED, PENDING_GOT_UP,
                PENDING_FAULT, PENDING_LEFT_BEHIND, PENDING_SEVERED, PENDING_TIES_ENDED,
            ],
        ];
        assert!(bits.iter().all(|list| list.iter().enumerate().all(|(bit, &flag)| flag == 1 << bit)));
        assert_eq!([PENDING_MARKS, PENDING_CLIP_ENDED, PENDING_OVERLAY_ENDED], [1 << 16, 1 << 17, 1 << 18]);
        assert_eq!([TIE_SPRINGS, TIE_ATTACHED, TIE_MIRRORED, TIE_RESHAPED, TIE_NEW_SHIFT], [15, 16, 32, 64, 8]);
        assert_eq!([HOLD_FOR_ONE_STEP, HOLD_FINDS_ROTATION, HOLD_OUTLASTS_DEATH], [1, 2, 4]);
        let mixer = [MIXER_MIXES, MIXER_FADES, MIXER_OVERLAID, MIXER_QUEUED, MIXER_OVERLAY_QUEUED, MIXER_OVERLAY_SHOWN];
        assert!(mixer.into_iter().eq((16..22).map(|bit| 1 << bit)));
        assert_eq!([PLAY_ONCE, PLAY_LOOPS, PLAY_MOVES_ROOT], [1, 2, 4]);
        assert_eq!([MIXER_FADING_SHIFT, MIXER_WANTED_SHIFT, MIXER_LEADER_SHIFT, SOURCE_MODE_SHIFT], [4, 8, 12, 28]);
        let counted = [
            [MODE_EMPTY, MODE_ANIMATED, MODE_BLENDING_IN, MODE_ACTIVE, MODE_LIMP, MODE_BLENDING_OUT].as_slice(),
            &[CURVE_LINEAR, CURVE_SMOOTH, CURVE_EASE_IN, CURVE_EASE_OUT],
            &[PHASE_STANDING, PHASE_SHIFTING, PHASE_STEPPING, PHASE_FALLING],
        ];
        assert!(counted.iter().all(|list| list.iter().copied().eq(0..list.len() as u32)));
    }
}
