//! The same rolling ground at any number of triangles.

pub struct Level {
    pub positions: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Level {
    /// It lies just under y = 0, and reaches beyond a drop of `count` ragdolls.
    pub fn under(count: u32, triangles: u32) -> Self {
        let (side, cells) = (3.0 * (count as f32).sqrt() + 12.0, (0.5 * triangles as f32).sqrt().ceil() as u32);
        let columns = cells + 1;
        let point = |k: u32| {
            let [x, z] = [k % columns, k / columns].map(|index| (index as f32 / cells as f32 - 0.5) * side);
            [x, 0.3 * (0.35 * x).sin() * (0.3 * z).cos() - 0.3, z]
        };
        let corners = (0..cells * columns).filter(|k| k % columns != cells);
        Self {
            positions: (0..columns * columns).map(point).collect(),
            triangles: corners.flat_map(|k| [[k, k + columns, k + 1], [k + 1, k + columns, k + columns + 1]]).collect(),
        }
    }
}
