//! Builds smooth closed surfaces through series of rings.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::Vec3;

use crate::{Capsule, Mesh, MeshPart, Result, Vertex};

#[derive(Clone, Copy)]
pub(super) enum Paint {
    Skin,
    Shirt,
    Trousers,
    Shoes,
    Visor,
    Planks,
    Battens,
}

/// Linear RGBA, in the order of [`Paint`].
const COLORS: [[f32; 4]; 7] = [
    [0.80, 0.66, 0.52, 1.0],
    [0.80, 0.22, 0.08, 1.0],
    [0.09, 0.14, 0.25, 1.0],
    [0.82, 0.82, 0.80, 1.0],
    [0.02, 0.025, 0.04, 1.0],
    [0.62, 0.43, 0.22, 1.0],
    [0.33, 0.20, 0.09, 1.0],
];

/// The width of a box's frame, as a share of its least half extent.
const BATTEN_SHARE: f32 = 0.25;

/// Two bodies, and the share of the second.
#[derive(Clone, Copy)]
pub(super) struct Weights(pub usize, pub usize, pub f32);

impl Weights {
    pub fn only(body: usize) -> Self {
        Self(body, body, 0.0)
    }
}

/// An ellipse with half-axes `u` and `v`. The surface advances along `u` x `v`.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub center: Vec3,
    pub u: Vec3,
    pub v: Vec3,
    pub weights: Weights,
    /// The paint of the band that ends at this ring.
    pub paint: Paint,
}

#[derive(Default)]
pub(super) struct Lofts {
    vertices: Vec<Vertex>,
    triangles: [Vec<u32>; COLORS.len()],
}

impl Lofts {
    /// Adds a surface through the rings. The first and the last are the poles: only their centres count.
    /// `roundness` is 1 for ellipses, and less for rings that fill out toward a box.
    pub fn add(&mut self, rings: &[Ring], sides: u32, roundness: f32) {
        let mut previous: Option<(u32, u32)> = None;
        for (index, ring) in rings.iter().enumerate() {
            let count = if index == 0 || index + 1 == rings.len() { 1 } else { sides };
            let first = self.vertices.len() as u32;
            for side in 0..count {
                let (sin, cos) = (TAU * side as f32 / sides as f32).sin_cos();
                let fill = |value: f32| value.abs().powf(roundness).copysign(value);
                let offset = if count == 1 { Vec3::ZERO } else { ring.u * fill(cos) + ring.v * fill(sin) };
                let Weights(from, to, share) = ring.weights;
                self.vertices.push(Vertex {
                    position: (ring.center + offset).into(),
                    joints: [from as u16, to as u16, 0, 0],
                    weights: [1.0 - share, share, 0.0, 0.0],
                    ..Vertex::default()
                });
            }
            if let Some((below, below_count)) = previous.replace((first, count)) {
                for side in 0..sides {
                    let [a, b] = [side, side + 1].map(|side| below + side % below_count);
                    let [c, d] = [side, side + 1].map(|side| first + side % count);
                    let faces = [[a, b, d], [a, d, c]].into_iter().filter(|[p, q, r]| p != q && q != r);
                    self.triangles[ring.paint as usize].extend(faces.flatten());
                }
            }
        }
    }

    pub fn add_capsule(&mut self, capsule: &Capsule, body: usize, paint: Paint, sides: u32) {
        let axis = (capsule.b - capsule.a).normalize_or(Vec3::Y);
        let u = axis.any_orthonormal_vector() * capsule.radius;
        let steps = (sides / 4).max(2);
        let ring = |end: Vec3, latitude: f32| Ring {
            center: end + axis * capsule.radius * latitude.sin(),
            u: u * latitude.cos(),
            v: axis.cross(u) * latitude.cos(),
            weights: Weights::only(body),
            paint,
        };
        let latitudes = (0..=steps).map(|step| FRAC_PI_2 * step as f32 / steps as f32);
        let lower = latitudes.clone().map(|latitude| ring(capsule.a, latitude - FRAC_PI_2));
        self.add(&lower.chain(latitudes.map(|latitude| ring(capsule.b, latitude))).collect::<Vec<_>>(), sides, 1.0);
    }

    /// Adds a crate around the origin. The frame on each face shows how it is turned.
    pub fn add_box(&mut self, half: Vec3) {
        let batten = BATTEN_SHARE * half.min_element();
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let [normal, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
            let corners = |inset: f32| {
                [u + v * sign, v * sign - u, -u - v * sign, u - v * sign]
                    .map(|corner| normal * half * sign + corner * (half - inset))
            };
            let (outer, inner) = (corners(0.0), corners(batten));
            self.add_quad(inner, Paint::Planks);
            for (from, to) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
                self.add_quad([outer[from], outer[to], inner[to], inner[from]], Paint::Battens);
            }
        }
    }

    fn add_quad(&mut self, corners: [Vec3; 4], paint: Paint) {
        let first = self.vertices.len() as u32;
        let vertex = |at: Vec3| Vertex { position: at.into(), weights: [1.0, 0.0, 0.0, 0.0], ..Vertex::default() };
        self.vertices.extend(corners.map(vertex));
        self.triangles[paint as usize].extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    /// The mesh, with each normal averaged over the triangles around it.
    pub fn finish(mut self) -> Result<Mesh> {
        let mut normals = vec![Vec3::ZERO; self.vertices.len()];
        let (mut indices, mut parts) = (Vec::new(), Vec::new());
        for (triangles, color) in self.triangles.iter().zip(COLORS).filter(|(triangles, _)| !triangles.is_empty()) {
            for triangle in triangles.chunks_exact(3) {
                let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(self.vertices[triangle[corner] as usize].position));
                let normal = (b - a).cross(c - a).normalize_or_zero();
                triangle.iter().for_each(|vertex| normals[*vertex as usize] += normal);
            }
            let start = indices.len() as u32;
            indices.extend(triangles);
            parts.push(MeshPart::new(start..indices.len() as u32, color, None));
        }
        for (vertex, normal) in self.vertices.iter_mut().zip(normals) {
            vertex.normal = normal.normalize_or(Vec3::Y).into();
        }
        Mesh::new(self.vertices, indices, parts, Vec::new())
    }
}
