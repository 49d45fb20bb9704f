//! The humanoid bone map of VRM 0.x and 1.0.

use super::{bones::Bones, document::Document};
use crate::rig::fit::recognise::{Limb, Limbs};

/// `None` if there is no map or it is incomplete, which leaves names and shape to go by.
pub(super) fn limbs(document: &Document, bones: &Bones) -> Option<Limbs> {
    let map = &document.extension("VRMC_vrm").or_else(|| document.extension("VRM"))?["humanoid"]["humanBones"];
    let bone = |name: &str| {
        let entry = match map.as_array() {
            Some(list) => list.iter().find(|entry| entry["bone"] == name)?,
            None => &map[name],
        };
        *bones.of_node.get(usize::try_from(entry["node"].as_u64()?).ok()?)?
    };
    let pair = |names: [&str; 3]| {
        let limb = |side: &str| {
            let [upper, lower, end] = names.map(|name| bone(&format!("{side}{name}")));
            Some(Limb { upper: upper?, lower: lower?, end: end? })
        };
        Some([limb("left")?, limb("right")?])
    };
    let (arms, legs) = (pair(["UpperArm", "LowerArm", "Hand"])?, pair(["UpperLeg", "LowerLeg", "Foot"])?);
    Some(Limbs { arms, legs, head: bone("head") })
}
