//! Made-up characters: a tapering tube of skin along each bone.

use crate::writer::{F32, File, U16};
use serde_json::json;
use sinew::glam::{Mat4, Vec3};

#[derive(Clone)]
pub struct Part {
    pub name: String,
    pub parent: Option<usize>,
    pub start: Vec3,
    pub end: Vec3,
    /// 0 for a bone without skin.
    pub radius: f32,
}

/// Node n of the file is part n; then come the armature above them and the mesh.
#[derive(Clone, Default)]
pub struct Figure(pub Vec<Part>);

/// The names of pelvis, spine, chest, neck and head; then of collar bone, upper arm, forearm, hand, thigh, shin, foot
/// and toe, with `{}` for the side; then of the sides.
pub type Convention = ([&'static str; 5], [&'static str; 8], [&'static str; 2]);

pub const UNREAL: Convention = (
    ["pelvis", "spine_01", "spine_02", "neck_01", "head"],
    ["clavicle_{}", "upperarm_{}", "lowerarm_{}", "hand_{}", "thigh_{}", "calf_{}", "foot_{}", "ball_{}"],
    ["l", "r"],
);

impl Figure {
    pub fn add(&mut self, name: &str, parent: Option<usize>, start: Vec3, end: Vec3, radius: f32) -> usize {
        self.0.push(Part { name: name.into(), parent, start, end, radius });
        self.0.len() - 1
    }

    pub fn find(&self, name: &str) -> usize {
        self.0.iter().position(|part| part.name == name).unwrap()
    }

    /// A person of 1.8 m whose arms droop from level by `droop` radians.
    pub fn person((trunk, limbs, sides): Convention, droop: f32) -> Self {
        let mut figure = Self::default();
        let (levels, radii) = ([0.92, 1.05, 1.25, 1.48, 1.58, 1.8], [0.15, 0.13, 0.16, 0.05, 0.1]);
        for (n, name) in trunk.into_iter().enumerate() {
            figure.add(name, n.checked_sub(1), Vec3::Y * levels[n], Vec3::Y * levels[n + 1], radii[n]);
        }
        for (side, sign) in sides.into_iter().zip([1.0, -1.0]) {
            let at = |x: f32, y: f32, z: f32| Vec3::new(x * sign, y, z);
            let arm = |along: f32| at(0.19 + along * droop.cos(), 1.43 - along * droop.sin(), 0.0);
            let arm = [at(0.03, 1.43, 0.0), arm(0.0), arm(0.29), arm(0.56), arm(0.73)];
            let leg = [(0.92, 0.0), (0.5, 0.01), (0.09, -0.04), (0.03, 0.08), (0.03, 0.16)].map(|(y, z)| at(0.1, y, z));
            for (names, joints, mut parent) in [(&limbs[..4], arm, 2), (&limbs[4..], leg, 0)] {
                for (n, radius) in [0.06, 0.05, 0.04, 0.03].into_iter().enumerate() {
                    parent = figure.add(&names[n].replace("{}", side), Some(parent), joints[n], joints[n + 1], radius);
                }
            }
        }
        figure
    }

    /// A body with this many pairs of legs of three bones each.
    pub fn crawler(pairs: usize) -> Self {
        let mut figure = Self::default();
        for pair in 0..pairs {
            let back = Vec3::new(0.0, 0.4, 0.25 * pair as f32);
            let above = pair.checked_sub(1).map(|pair| 7 * pair);
            let trunk = figure.add(&format!("trunk{pair}"), above, back, back + 0.25 * Vec3::Z, 0.12);
            for sign in [1.0, -1.0] {
                let joints = [(0.1, 0.0), (0.35, 0.15), (0.55, -0.1), (0.6, -0.4)];
                let joints = joints.map(|(x, y)| back + Vec3::new(x * sign, y, 0.1));
                (0..3).fold(trunk, |parent, n| {
                    figure.add(&format!("leg{pair}.{n}{sign:+}"), Some(parent), joints[n], joints[n + 1], 0.03)
                });
            }
        }
        figure
    }

    pub fn transformed(mut self, matrix: Mat4) -> Self {
        for part in &mut self.0 {
            (part.start, part.end) = (matrix.transform_point3(part.start), matrix.transform_point3(part.end));
            part.radius *= matrix.x_axis.length();
        }
        self
    }

    /// The figure as a file, each tube with this many rings of eight vertices.
    pub fn file_with(&self, rings: usize) -> File {
        let (mut positions, mut joints, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        for (bone, part) in self.0.iter().enumerate().filter(|(_, part)| part.radius > 0.0) {
            // Eight sides look the same from every model axis, however the figure is turned.
            let axis = (part.end - part.start).normalize();
            let u = Vec3::AXES[axis.abs().min_position()].cross(axis).normalize();
            for (ring, side) in (0..rings).flat_map(|ring| (0..8).map(move |side| (ring, side))) {
                let (along, (sin, cos)) =
                    (ring as f32 / (rings - 1) as f32, (side as f32 * 45f32.to_radians()).sin_cos());
                let out = (u * cos + axis.cross(u) * sin) * part.radius * (1.0 - 0.1 * along);
                let here = positions.len() as u32;
                let next = here - side + (side + 1) % 8;
                if ring + 1 < rings {
                    indices.extend([here, next, next + 8, here, next + 8, here + 8].map(|index| [index]));
                }
                positions.push((part.start.lerp(part.end, along) + out).to_array());
                joints.push([bone as u16, 0, 0, 0]);
            }
        }
        let mut file = File::new();
        let attributes = json!({
            "POSITION": file.accessor(F32, &positions),
            "JOINTS_0": file.accessor(U16, &joints),
            "WEIGHTS_0": file.accessor(F32, &vec![[1f32, 0.0, 0.0, 0.0]; joints.len()]),
        });
        let indices = file.accessor(5125, &indices);
        file.push("meshes", json!({"primitives": [{"attributes": attributes, "indices": indices}]}));
        let binds: Vec<_> = self.0.iter().map(|part| Mat4::from_translation(-part.start).to_cols_array()).collect();
        let binds = file.accessor(F32, &binds);
        file.push("skins", json!({"joints": (0..self.0.len()).collect::<Vec<_>>(), "inverseBindMatrices": binds}));
        let children =
            |parent: Option<usize>| (0..self.0.len()).filter(|&n| self.0[n].parent == parent).collect::<Vec<_>>();
        for (index, part) in self.0.iter().enumerate() {
            let offset = part.start - part.parent.map_or(Vec3::ZERO, |parent| self.0[parent].start);
            file.push(
                "nodes",
                json!({"name": part.name, "translation": offset.to_array(), "children": children(Some(index))}),
            );
        }
        let armature = file.push("nodes", json!({"name": "armature", "children": children(None)}));
        let mesh = file.push("nodes", json!({"name": "skin", "mesh": 0, "skin": 0}));
        file.push("scenes", json!({"nodes": [armature, mesh]}));
        file
    }

    pub fn file(&self) -> File {
        self.file_with(3)
    }
}
