//! The tables `[[event]]`.

use std::collections::HashMap;

use glam::{Quat, Vec3};
use serde::Deserialize;
use toml::Spanned;

use super::section::Section;
use super::values::*;
use crate::scene::cast::Role;
use crate::scene::cue::{Action, Cue, Deed};
use crate::scene::{Obstacle, Scene, step_at};
use crate::{Grip, Ragdoll, Result, Spring};

const NEED_MUSCLES: [&str; 5] = ["recover", "strength", "knock_out", "kill", "play"];
const NEED_JOINTS: [&str; 2] = ["sever", "attach"];

optional_keys! { Common { at: Time, ragdoll: Spanned<Index>, } }

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Keys {
    Impulse {
        limb: Name,
        impulse: Vector,
    },
    Hit {
        impulse: Vector,
        limb: Option<Name>,
        point: Option<Position>,
    },
    Explode {
        position: Position,
        radius: Positive,
        impulse: Size,
    },
    Activate {
        blend: Size,
    },
    Recover {
        blend: Size,
    },
    Strength {
        value: Share,
        limb: Option<Name>,
    },
    Drag {
        limb: Name,
        target: Position,
        stiffness: Size,
        damping: Size,
        max_force: Size,
        until: Spanned<Time>,
        spring: Option<Spanned<Index>>,
    },
    Sever {
        limb: Name,
    },
    Attach {
        collider: Spanned<Index>,
        limb: Name,
        position: Option<Velocity>,
        rotation: Option<Rotation>,
    },
    Drop {
        collider: Spanned<Index>,
    },
    Despawn {},
    KnockOut {
        seconds: Size,
    },
    Kill {
        seconds: Option<Size>,
    },
    Play {
        clip: Name,
        blend: Size,
        r#move: Option<Velocity>,
    },
}

pub fn read_all(tables: &[Section<'_>], scene: &mut Scene) -> Result<()> {
    scene.cues = tables.iter().map(|table| read(table, scene)).collect::<Result<_>>()?;

    let mut in_order: Vec<(&Cue, &Section<'_>)> = scene.cues.iter().zip(tables).collect();
    in_order.sort_by_key(|(cue, _)| step_at(cue.seconds, scene.settings.rate));
    let mut despawned = HashMap::new();
    for (cue, table) in in_order {
        let Deed::To(ragdoll, action) = cue.deed else { continue };
        if let Some(line) = despawned.get(&ragdoll) {
            return Err(table.fault(format!("ragdoll {ragdoll} is gone by then: line {line} despawns it")));
        }
        if matches!(action, Action::Despawn) {
            despawned.insert(ragdoll, table.line());
        }
    }
    Ok(())
}

fn read(table: &Section<'_>, scene: &mut Scene) -> Result<Cue> {
    let name = table.tag("action", "an event")?;
    let whose = format!("the action `{name}`");
    let common: &[&str] = if name == "explode" { &["at", "action"] } else { &["at", "action", "ragdoll"] };
    let keys = table.read_variant("action", &whose, common)?;
    let Common { at, ragdoll } = table.read_only(&whose, Common::KEYS)?;
    let seconds = at.map_or(0.0, f64::from);

    let deed = if let Keys::Explode { position, radius, impulse } = keys {
        Deed::Explode { position: position.0, radius: radius.0, impulse: impulse.0 }
    } else {
        let ragdoll = match (scene.count(), ragdoll) {
            (0, _) => return Err(table.fault("the scene has no ragdoll for this event")),
            (1, None) => 0,
            (_, None) => return Err(table.fault(format!("{whose} needs `ragdoll`"))),
            (count, Some(index)) => {
                let fault = || table.expected(index.span(), &format!("a whole number from 0 to {}", count - 1));
                index.get_ref().0.filter(|&index| index < count).ok_or_else(fault)? as usize
            }
        };
        let role = &mut scene.roles[scene.actors[ragdoll].role];
        if role.character.rig().particles().is_some() && NEED_MUSCLES.contains(&name) {
            return Err(table.fault(format!("a particle ragdoll is always limp, so it cannot take {whose}")));
        }
        if role.character.rig().particles().is_some() && NEED_JOINTS.contains(&name) {
            return Err(table.fault(format!("a particle ragdoll has no joints, so it cannot take {whose}")));
        }
        Deed::To(ragdoll, action(table, keys, seconds, role, &scene.obstacles)?)
    };
    Ok(Cue { seconds, deed, line: Some(table.line()) })
}

fn action(table: &Section<'_>, keys: Keys, at: f64, role: &mut Role, colliders: &[Obstacle]) -> Result<Action> {
    let body = |limb: Name| table.blame(&limb, |name| role.character.rig().find_body(name));
    let prop = |index: Spanned<Index>| {
        let has_mass = |&index: &usize| colliders.get(index).is_some_and(|collider| collider.mass.is_some());
        let found = index.get_ref().0.map(|index| index as usize).filter(has_mass);
        found.ok_or_else(|| table.expected(index.span(), "the number, from 0, of a collider that has a `mass`"))
    };
    Ok(match keys {
        Keys::Impulse { limb, impulse } => Action::Impulse { limb: body(limb)?, impulse: impulse.0 },
        Keys::Hit { impulse: Vector(impulse), limb, point } => match (limb, point) {
            (Some(_), Some(_)) => return Err(table.fault("a hit takes `limb` or `point`, not both")),
            (Some(limb), None) => Action::HitLimb { limb: body(limb)?, impulse },
            (None, Some(Position(point))) => Action::HitPoint { point, impulse },
            (None, None) => Action::Shove { impulse },
        },
        Keys::Explode { .. } => return Err(table.fault("an explosion takes no `ragdoll`")),
        Keys::Activate { blend } => Action::Activate { blend: blend.0 },
        Keys::Recover { blend } => Action::Recover { blend: blend.0 },
        Keys::Strength { value, limb } => Action::Strength { limb: limb.map(body).transpose()?, value: value.0 },
        Keys::Drag { limb, target, stiffness, damping, max_force, until, spring } => {
            let count = if role.character.rig().particles().is_some() { 1 } else { Ragdoll::MAX_SPRINGS };
            let number = spring.map_or(Ok(0), |number| {
                let fault = || table.expected(number.span(), &format!("a whole number from 0 to {}", count - 1));
                number.get_ref().0.map(|number| number as usize).filter(|&number| number < count).ok_or_else(fault)
            })?;
            let (span, until) = (until.span(), until.into_inner().0);
            if until < at {
                return Err(table.fault_at(span, format!("`until` is {until}, before the drag begins at {at}")));
            }
            let spring = Spring::new(target.0, stiffness.0, damping.0, max_force.0);
            Action::Drag { number, limb: body(limb)?, spring, until }
        }
        Keys::Sever { limb } => match (limb.span(), body(limb)?) {
            (span, 0) => return Err(table.fault_at(span, "`limb` is the root, which has no joint above it to sever")),
            (_, limb) => Action::Sever { limb },
        },
        Keys::Attach { collider, limb, position, rotation } => {
            let grip = position.map(Vec3::from).into_iter().fold(Grip::limb(body(limb)?), Grip::at);
            Action::Attach {
                prop: prop(collider)?,
                grip: rotation.map(Quat::from).into_iter().fold(grip, Grip::rotated),
            }
        }
        Keys::Drop { collider } => Action::Drop { prop: prop(collider)? },
        Keys::Despawn {} => Action::Despawn,
        Keys::KnockOut { seconds } => Action::KnockOut { seconds: seconds.0 },
        Keys::Kill { seconds } => Action::Kill { seconds: seconds.map_or(0.0, f32::from) },
        Keys::Play { clip, blend, r#move } => {
            let clip = table.blame(&clip, |clip| role.clip(clip, table.folder()))?;
            Action::Play { clip, blend: blend.0, root_velocity: r#move.map(Into::into) }
        }
    })
}
