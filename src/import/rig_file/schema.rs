//! The keys of a rig file, and how a fault in one is reported.

use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::{Error, Result};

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

/// A rig file's text, which turns byte ranges into lines.
pub(super) struct Source<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl Source<'_> {
    pub fn fault(&self, span: Option<Range<usize>>, cause: impl ToString) -> Error {
        let line = |span: Range<usize>| 1 + self.text.bytes().take(span.start).filter(|byte| *byte == b'\n').count();
        Error::file(self.path, span.map(|span| format!("line {}", line(span))), cause)
    }

    /// The version is checked first, since a newer file's keys would otherwise be reported as mistakes.
    pub fn parse(&self) -> Result<File> {
        match self.deserialize::<Header>()?.version {
            None => Err(self.fault(Some(0..0), format!("a rig file begins with `version = {VERSION}`"))),
            Some(version) if *version.get_ref() != VERSION => {
                let cause = format!("this is version {}, but only version {VERSION} can be read", version.get_ref());
                Err(self.fault(Some(version.span()), cause))
            }
            Some(_) => self.deserialize(),
        }
    }

    fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text).map_err(|error| {
            let message = error.message().trim_end();
            self.fault(error.span(), suggestion(message).unwrap_or_else(|| message.into()))
        })
    }
}

/// Rewrites serde's "unknown field `x`, expected one of `a`, `b`" to name the nearest first.
fn suggestion(message: &str) -> Option<String> {
    let kinds = [("unknown field `", "key"), ("unknown variant `", "value")];
    let (rest, kind) = kinds.into_iter().find_map(|(prefix, kind)| Some((message.strip_prefix(prefix)?, kind)))?;
    let (given, expected) = rest.rsplit_once("`, expected ")?;
    let valid: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let likeness = |name: &str| strsim::jaro_winkler(&given.to_lowercase(), name);
    let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    Some(format!("unknown {kind} `{given}`; did you mean `{nearest}`? The valid ones here are {}", valid.join(", ")))
}
