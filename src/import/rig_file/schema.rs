//! The keys of a rig file, and how a fault in one is reported.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::Result;
use crate::import::source::{Source, suggestion, unknown};

/// The version that is written, and the newest that is read.
pub(super) const VERSION: i64 = 1;

type Number = Option<Spanned<f32>>;

#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    #[serde(rename = "version")]
    _version: i64,
    pub model: Option<Spanned<String>>,
    pub preset: Option<Spanned<String>>,
    pub inherit: Option<bool>,
    pub mass: Number,
    pub height: Number,
    pub limb_thickness: Number,
    pub friction: Number,
    pub restitution: Number,
    pub linear_damping: Number,
    pub angular_damping: Number,
    pub joint_friction: Number,
    pub fit: Option<Spanned<Fit>>,
    #[serde(default)]
    pub body: Vec<Body>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fit {
    pub height: Option<f32>,
    pub root: Option<String>,
    pub meshes: Option<Vec<String>>,
    pub max_bodies: Option<usize>,
    pub solid_weapons: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Body {
    pub name: Spanned<String>,
    #[serde(default)]
    pub remove: bool,
    pub parent: Option<Spanned<String>>,
    pub bone: Option<Spanned<Bone>>,
    pub mass: Option<f32>,
    pub capsules: Option<Vec<Capsule>>,
    pub joint: Option<Joint>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a bone's name or index")]
pub(super) enum Bone {
    Name(String),
    Index(usize),
}

/// Exactly `N` numbers. A plain array would pass over any that are left.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<f32>")]
pub(super) struct Numbers<const N: usize>(pub [f32; N]);

impl<const N: usize> TryFrom<Vec<f32>> for Numbers<N> {
    type Error = String;

    fn try_from(numbers: Vec<f32>) -> Result<Self, String> {
        let found = numbers.len();
        numbers.try_into().map(Self).map_err(|_| format!("expected {N} numbers, but found {found}"))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Capsule {
    pub a: Numbers<3>,
    pub b: Option<Numbers<3>>,
    pub radius: f32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    BallSocket,
    ConeTwist,
    Hinge,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Joint {
    #[serde(rename = "type")]
    pub kind: Option<Kind>,
    pub anchor: Option<Numbers<3>>,
    pub axis: Option<Numbers<3>>,
    pub swing_axis: Option<Numbers<3>>,
    pub cone_center: Option<Numbers<3>>,
    pub swing_degrees: Option<Numbers<2>>,
    pub twist_degrees: Option<Numbers<2>>,
    pub range_degrees: Option<Numbers<2>>,
    pub kp: Option<f32>,
    pub kd: Option<f32>,
    pub max_torque: Option<f32>,
    pub friction: Option<f32>,
}

/// The version is checked first, since a newer file's keys would otherwise be reported as mistakes.
pub(super) fn parse(source: &Source) -> Result<File> {
    match deserialize::<Header>(source)?.version {
        None => Err(source.fault(Some(0..0), format!("a rig file begins with `version = {VERSION}`"))),
        Some(version) if *version.get_ref() != VERSION => {
            let cause = format!("this is version {}, but only version {VERSION} can be read", version.get_ref());
            Err(source.fault(Some(version.span()), cause))
        }
        Some(_) => deserialize(source),
    }
}

fn deserialize<T: DeserializeOwned>(source: &Source) -> Result<T> {
    toml::from_str(source.text).map_err(|error| {
        let message = error.message().trim_end();
        let cause = [("field", "key"), ("variant", "value")].into_iter().find_map(|(serde_kind, kind)| {
            unknown(serde_kind, message).map(|(given, valid)| suggestion(kind, given, "The valid ones here", &valid))
        });
        source.fault(error.span(), cause.unwrap_or_else(|| message.into()))
    })
}
