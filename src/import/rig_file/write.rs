//! Writes a rig as a commented rig file.

use std::path::Path;

use glam::Vec3;

use super::schema::VERSION;
use crate::rig::JointKind;
use crate::{Body, ImportOptions, Joint, Rig};

const GUIDE: &str = "\
# A Sinew rig. Lengths are metres in the rest pose: Y is up, the character faces +Z, and its left is +X.
#
# [[body]]      capsules     one to four, each from the centre of one end (a) to the other's (b)
#               mass         kg; leave it out to weigh the body by volume
# [body.joint]  type         ball_socket, cone_twist or hinge
#               anchor       the point that the body shares with its parent
#               axis         a hinge's axis, or the limb's direction
#               range_degrees, twist_degrees   the turn about that axis from rest, by the right-hand rule
#               swing_degrees                  the cone's half-angles about swing_axis and across it
#               cone_center                    the direction of the cone's middle
#               kp, kd, max_torque, friction   N·m/rad, N·m·s/rad, N·m, N·m; leave one out to derive it from the load
";

impl Rig {
    /// The text of a rig file that describes these bodies on their own. [`Character::load`](crate::Character::load)
    /// reads it as a mannequin.
    ///
    /// Rig files hold no particles: a particle rig is written as the humanoid that it was derived from, and any other
    /// as bodies without joints, which will not load. Nor do they hold props: a box is written as four of its edges.
    pub fn to_toml(&self) -> String {
        write(self, None)
    }

    /// The text of a rig file for a rig that was fitted to `model` with `options`. Loading it gives that model's mesh
    /// and clips with these bodies. The path is written as it is given, and is read relative to the rig file.
    pub fn to_toml_for_model(&self, model: impl AsRef<Path>, options: &ImportOptions) -> String {
        write(self, Some((model.as_ref(), options)))
    }
}

fn write(rig: &Rig, model: Option<(&Path, &ImportOptions)>) -> String {
    let rig = rig.rigid_form();
    let mut lines = vec![GUIDE.to_owned(), format!("version = {VERSION}")];
    if let Some((path, _)) = model {
        lines.push(format!("model = {}", quoted(&path.to_string_lossy().replace('\\', "/"))));
        lines.push("inherit = false  # only the bodies below; when true, they are changes to the automatic fit".into());
    }
    let optional = |key: &str, value: Option<f32>, example: f32| match value {
        Some(value) => format!("{key} = {}", number(value)),
        None => format!("# {key} = {}  # the world's, unless given", number(example)),
    };
    lines.extend([
        format!("mass = {}  # kg; the bodies' masses and the gains are scaled to this total", number(rig.mass())),
        format!("# height = {}  # rescales everything", number(rig.height())),
        "# limb_thickness = 1  # multiplies every radius".into(),
        optional("friction", rig.friction(), 0.8),
        optional("restitution", rig.restitution(), 0.0),
        format!("linear_damping = {}  # per second", number(rig.linear_damping())),
        format!("angular_damping = {}", number(rig.angular_damping())),
    ]);
    if let Some((_, options)) = model {
        lines.push(format!("\n[fit]\nheight = {}  # the model's height in the lengths below", number(rig.height())));
        lines.extend(options.fit.root.iter().map(|root| format!("root = {}", quoted(root))));
        lines.extend(options.fit.max_bodies.map(|count| format!("max_bodies = {count}")));
        lines.extend(options.fit.has_solid_weapons.then(|| "solid_weapons = true".into()));
        let list = |names: &Vec<String>| names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
        lines.extend(options.meshes.iter().map(|names| format!("meshes = [{}]", list(names))));
    }
    for body in rig.bodies() {
        write_body(&mut lines, rig, body, model.is_some());
    }
    lines.join("\n") + "\n"
}

fn write_body(lines: &mut Vec<String>, rig: &Rig, body: &Body, with_bone: bool) {
    lines.push(format!("\n[[body]]\nname = {}", quoted(body.name())));
    lines.extend(body.parent().map(|parent| format!("parent = {}", quoted(rig.bodies()[parent].name()))));
    if with_bone {
        let name = rig.skeleton().name(body.bone());
        let unique = rig.skeleton().find(name) == Some(body.bone());
        lines.push(format!("bone = {}", if unique { quoted(name) } else { body.bone().to_string() }));
    }
    lines.push(format!("mass = {}\ncapsules = [", number(body.mass())));
    for capsule in body.capsules() {
        let (a, b) = (vector(capsule.a), vector(capsule.b));
        lines.push(format!("    {{ a = {a}, b = {b}, radius = {} }},", number(capsule.radius)));
    }
    lines.push("]".into());
    body.joint().into_iter().for_each(|joint| write_joint(lines, joint));
}

fn write_joint(lines: &mut Vec<String>, joint: &Joint) {
    let kind = match joint.kind {
        JointKind::BallSocket => "ball_socket",
        JointKind::ConeTwist => "cone_twist",
        JointKind::Hinge => "hinge",
    };
    lines.push(format!("[body.joint]\ntype = \"{kind}\"\nanchor = {}", vector(joint.anchor)));
    for (key, direction) in [("axis", joint.axis), ("swing_axis", joint.swing_axis), ("cone_center", joint.cone_center)]
    {
        lines.extend(direction.map(|direction| format!("{key} = {}", vector(direction.normalize()))));
    }
    let degrees = |[low, high]: [f32; 2]| format!("[{}, {}]", number(low.to_degrees()), number(high.to_degrees()));
    if joint.kind == JointKind::Hinge {
        lines.push(format!("range_degrees = {}", degrees(joint.twist)));
    } else {
        lines.push(format!("swing_degrees = {}\ntwist_degrees = {}", degrees(joint.swing), degrees(joint.twist)));
    }
    let gains =
        [("kp", joint.kp()), ("kd", joint.kd()), ("max_torque", joint.max_torque()), ("friction", joint.friction())];
    lines.extend(gains.map(|(key, gain)| format!("{key} = {}", number(gain))));
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// Five significant digits: finer than any fit, and short enough to edit.
fn number(value: f32) -> String {
    let rounded = format!("{value:.4e}").parse().unwrap_or(value) + 0.0;
    // TOML's integers end at 2^63.
    if rounded.abs() < 1e15 { rounded.to_string() } else { format!("{rounded:e}") }
}

/// Components that are only rounding noise beside the largest are written as 0.
fn vector(v: Vec3) -> String {
    let [x, y, z] = v.to_array().map(|part| number(if part.abs() < 1e-6 * v.abs().max_element() { 0.0 } else { part }));
    format!("[{x}, {y}, {z}]")
}
