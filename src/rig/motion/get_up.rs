//! Getting up from the floor: a few key poses, with hands and feet placed by inverse kinematics.

use glam::{Quat, Vec3};

use super::pose::{Pose, bake_at};
use super::stance::{Arm, Figure, RELAXED_ELBOW};
use crate::{Body, Clip, Result, Rig};

const KEYS: usize = 78;
/// The clip slows down wherever a body would move faster than this, in m/s.
const TOP_SPEED: f32 = 2.3;
/// How far from its rest position the pelvis may lie, for a rig of up to the preset's size.
const MAX_TRAVEL: f32 = 0.29;
/// The preset's leg, and where its ankle rests.
const LEG_LENGTH: f32 = 0.852;
const ANKLE_Z: f32 = -0.06;

/// One key pose, in the preset's metres and in degrees. Heights count from the floor, and `z` from the rest pose.
///
/// | Columns | Meaning |
/// |---|---|
/// | 0 | time |
/// | 1, 2 | height and z of the hips; 0 lets the body lie on the floor |
/// | 3, 4, 5 | forward pitch of the pelvis, bend of the back, bend of the neck |
/// | 6 to 8, 9 to 11 | z, lift and toes-down pitch of the left foot, then of the right |
/// | 12, 13 | forward swing of the arms, added flexion of the elbows |
/// | 14 | how firmly the hands are planted, from 0 to 1 |
/// | 15 | how far the elbows are turned outward |
type Key = [f32; 16];

struct GetUp {
    name: &'static str,
    /// Where the hands are planted: how far outside the shoulders, and z.
    hands: [f32; 2],
    keys: &'static [Key],
}

/// Sits up while drawing the heels in, pushes off the hands into a squat, and stands.
#[rustfmt::skip]
const FACE_UP: GetUp = GetUp {
    name: "get_up_face_up",
    hands: [0.13, -0.56],
    keys: &[
        [0.00, 0.00, -0.26, -90.0,  0.0,   0.0,  0.65, 0.0, -62.0,  0.65, 0.0, -62.0, -8.0,  0.0, 0.0, 80.0],
        [0.50, 0.00, -0.32, -70.0, 30.0,  25.0,  0.30, 0.0, -10.0,  0.42, 0.0, -22.0, -25.0, 40.0, 0.6, 55.0],
        [0.95, 0.08, -0.41, -42.0, 44.0,  15.0,  0.00, 0.0,   0.0,  0.03, 0.0,   0.0, -25.0, 30.0, 1.0, 25.0],
        [1.30, 0.25, -0.36, -16.0, 50.0,  -5.0,  0.00, 0.0,   0.0,  0.00, 0.0,   0.0,  15.0, 15.0, 0.8, 10.0],
        [1.75, 0.46, -0.27,  24.0, 30.0, -25.0,  0.00, 0.0,   0.0,  0.00, 0.0,   0.0,  62.0, 25.0, 0.0,  0.0],
        [2.20, 0.78, -0.15,  22.0, 10.0, -15.0,  0.00, 0.0,   0.0,  0.00, 0.0,   0.0,  42.0, 25.0, 0.0,  0.0],
        [2.60, 0.93,  0.00,   0.0,  0.0,   0.0,  0.00, 0.0,   0.0,  0.00, 0.0,   0.0,   0.0,  0.0, 0.0,  0.0],
    ],
};

/// Pushes up onto all fours, steps one foot under the body, and rises while the other follows.
#[rustfmt::skip]
const FACE_DOWN: GetUp = GetUp {
    name: "get_up_face_down",
    hands: [0.17, 0.55],
    keys: &[
        [0.00, 0.00,  0.27, 90.0,   0.0, -15.0, -0.52, 0.00, 142.0, -0.52, 0.00, 142.0,  0.0,  0.0, 1.0,  0.0],
        [0.45, 0.22,  0.22, 74.0, -10.0, -15.0, -0.50, 0.00, 120.0, -0.50, 0.00, 120.0, 40.0,  0.0, 1.0,  0.0],
        [0.90, 0.49, -0.04, 78.0,   8.0, -25.0, -0.48, 0.00,  82.0, -0.48, 0.00,  80.0, 85.0,  0.0, 1.0,  0.0],
        [1.15, 0.60, -0.10, 78.0,  14.0, -30.0, -0.26, 0.03,  52.0, -0.48, 0.00,  74.0, 90.0, 10.0, 1.0,  0.0],
        [1.40, 0.61, -0.20, 66.0,  20.0, -30.0,  0.00, 0.00,   0.0, -0.48, 0.00,  66.0, 88.0, 15.0, 0.5,  0.0],
        [1.85, 0.75, -0.17, 40.0,  16.0, -22.0,  0.00, 0.00,   0.0, -0.38, 0.01,  52.0, 55.0, 30.0, 0.0,  0.0],
        [2.05, 0.83, -0.12, 27.0,  10.0, -15.0,  0.00, 0.00,   0.0, -0.18, 0.04,  24.0, 38.0, 28.0, 0.0,  0.0],
        [2.28, 0.90, -0.05, 12.0,   4.0,  -7.0,  0.00, 0.00,   0.0,  0.00, 0.00,   0.0, 18.0, 15.0, 0.0,  0.0],
        [2.60, 0.93,  0.00,  0.0,   0.0,   0.0,  0.00, 0.00,   0.0,  0.00, 0.00,   0.0,  0.0,  0.0, 0.0,  0.0],
    ],
};

impl GetUp {
    /// Monotone cubic interpolation, at rest at both ends. It never overshoots, so planted feet stay planted.
    fn sample(&self, time: f32) -> Key {
        let keys = self.keys;
        let next = keys.partition_point(|key| key[0] <= time).clamp(1, keys.len() - 1);
        let span = keys[next][0] - keys[next - 1][0];
        let t = ((time - keys[next - 1][0]) / span).clamp(0.0, 1.0);
        std::array::from_fn(|column| {
            let secant = |to: usize| (keys[to][column] - keys[to - 1][column]) / (keys[to][0] - keys[to - 1][0]);
            let slope = |key: usize| {
                let (before, after) =
                    if key == 0 || key + 1 == keys.len() { (0.0, 0.0) } else { (secant(key), secant(key + 1)) };
                if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
            };
            let (from, to) = (keys[next - 1][column], keys[next][column]);
            from + (to - from) * t * t * (3.0 - 2.0 * t)
                + span * t * (1.0 - t) * (slope(next - 1) * (1.0 - t) - slope(next) * t)
        })
    }

    fn pose<'a>(&self, figure: &Figure<'a>, key: &Key) -> Pose<'a> {
        let &[_, height, z, pitch, back, neck, .., swing, elbow, planted, flare] = key;
        let shift = Vec3::new(0.0, figure.floor + height * figure.scale - figure.hips.y, z * figure.scale);
        let mut upper_body = figure.rig.chain(figure.biped.pelvis, figure.biped.head);
        let mut propped = 0.0;
        let mut pose = Pose::rest(figure.rig);
        // Whatever the build, nothing lies in the floor: a deep chest or a large head props the trunk up, and what
        // still sinks lifts the hips.
        for _ in 0..16 {
            pose = figure.pelvis(shift, Quat::from_rotation_x(pitch.to_radians() - pitch.signum() * propped));
            figure.bend_trunk(&mut pose, Vec3::X * back.to_radians(), Vec3::X * neck.to_radians());
            let excess = sunk(figure, &pose, upper_body.iter().copied()) - sunk(figure, &pose, [figure.biped.pelvis]);
            propped = (propped + excess.max(0.0) / figure.rig.height()).min(0.3);
        }
        upper_body.push(figure.biped.pelvis);
        pose.offset.y += sunk(figure, &pose, upper_body);
        let mut raised = [0.0; 2];
        for _ in 0..12 {
            for ((leg, foot), raised) in figure.legs.iter().zip([&key[6..9], &key[9..12]]).zip(&mut raised) {
                let pitch = foot[2].to_radians();
                let depth = leg.depth(figure.rig, pitch) + foot[1] * figure.scale + *raised;
                // A foot near the body is placed from where it rests, and an outstretched one by the leg's length.
                let near = leg.limb.end.z + foot[0] * figure.scale;
                let far = figure.hips.z + shift.z + (foot[0] + ANKLE_Z - z) * leg.limb.length() / LEG_LENGTH;
                let ankle = Vec3::new(
                    leg.limb.end.x,
                    figure.floor + depth,
                    near + (far - near) * (foot[0].abs() * 2.0).min(1.0),
                );
                leg.place(&mut pose, ankle, pitch);
                *raised += sunk(figure, &pose, [leg.foot]);
            }
            pose.offset.y += sunk(figure, &pose, figure.legs.iter().flat_map(|leg| [leg.limb.upper, leg.limb.lower]));
        }
        for arm in &figure.arms {
            arm.hang(&mut pose, swing.to_radians(), 0.0, RELAXED_ELBOW + elbow.to_radians());
            self.plant(figure, arm, &mut pose, planted, flare);
        }
        pose.offset.y += sunk(figure, &pose, figure.jointed_bodies());
        pose
    }

    /// Draws a hanging hand toward its place on the floor, and keeps hand and elbow above the floor.
    fn plant(&self, figure: &Figure, arm: &Arm, pose: &mut Pose, planted: f32, flare: f32) {
        let Arm { limb, radius, side, .. } = arm;
        let [outward, z] = self.hands.map(|length| length * figure.scale);
        let place = Vec3::new(limb.root.x + outward * side, figure.floor + radius, figure.hips.z + z);
        let shoulder = pose.point(limb.upper, limb.root);
        let hanging = pose.point(limb.lower, limb.end);
        let mut span = hanging.lerp(place, planted) - shoulder;
        // Stopping short of a straight arm keeps the elbow from snapping.
        span = span.clamp_length_max(hanging.distance(shoulder).max(0.97 * limb.length()));
        let hand = (shoulder + span).max(Vec3::new(f32::MIN, place.y, f32::MIN));
        let hinge = pose.rotation(limb.upper) * limb.hinge;
        let along = (hand - shoulder).normalize_or(Vec3::NEG_Y);
        // An elbow that would go through the floor turns outward until it clears.
        for step in 0..=90 {
            let flare = Quat::from_axis_angle(along, (flare + step as f32).to_radians() * side);
            limb.reach(pose, hand, flare * hinge);
            if sunk(figure, pose, [limb.upper, limb.lower]) < 1e-3 * figure.scale {
                break;
            }
        }
    }

    fn clip(&self, rig: &Rig) -> Result<Clip> {
        let figure = Figure::new(rig)?;
        let duration = self.keys[self.keys.len() - 1][0];
        let poses = (0..=KEYS).map(|key| self.pose(&figure, &self.sample(duration * key as f32 / KEYS as f32)));
        let mut poses: Vec<Pose> = poses.collect();

        // A long back or long legs would put the pelvis further out, so the body starts nearer and slides as it stirs.
        let lying = poses[0].offset.z;
        let excess = lying - lying.clamp(-MAX_TRAVEL * figure.scale.max(1.0), MAX_TRAVEL * figure.scale.max(1.0));
        for (key, pose) in poses.iter_mut().enumerate() {
            pose.offset.z -= excess * (1.0 - 4.0 * key as f32 / KEYS as f32).max(0.0);
        }
        let (times, poses) = pace(&figure, &poses, duration / KEYS as f32 * figure.scale.sqrt());
        Ok(bake_at(rig, self.name, times.into(), &poses)?.with_looping(false))
    }
}

/// Times for poses that are nominally `interval` apart. Where an odd build makes a limb swing far between two of them,
/// more are put in between, each above the floor, and the clip slows down.
fn pace<'a>(figure: &Figure, poses: &[Pose<'a>], interval: f32) -> (Vec<f32>, Vec<Pose<'a>>) {
    let bodies = figure.rig.bodies();
    let (mut times, mut paced) = (vec![0.0], vec![poses[0].clone()]);
    for pair in poses.windows(2) {
        let steps = (pair[0].largest_turn(&pair[1]) / 0.12).ceil().max(1.0);
        for step in 1..=steps as usize {
            let mut pose = pair[0].blend(&pair[1], step as f32 / steps);
            pose.offset.y += sunk(figure, &pose, figure.jointed_bodies());
            let last = paced.len() - 1;
            let travel = |(index, body): (usize, &Body)| {
                pose.point(index, body.center()).distance(paced[last].point(index, body.center()))
            };
            let furthest = bodies.iter().enumerate().map(travel).fold(0.0, f32::max);
            times.push(times[last] + (interval / steps).max(furthest / TOP_SPEED));
            paced.push(pose);
        }
    }
    (times, paced)
}

/// How far the lowest of some bodies is below the floor, or 0.
fn sunk(figure: &Figure, pose: &Pose, bodies: impl IntoIterator<Item = usize>) -> f32 {
    bodies.into_iter().map(|body| figure.floor - pose.lowest(body)).fold(0.0, f32::max)
}

impl Clip {
    /// `get_up_face_up`: a biped lies on its back with its head toward -Z, and ends standing where it rests.
    ///
    /// # Errors
    /// The rig is not a biped with the standard body names; see [`Rig::humanoid`].
    pub fn get_up_face_up(rig: &Rig) -> Result<Self> {
        FACE_UP.clip(rig)
    }

    /// `get_up_face_down`: a biped lies on its front with its head toward +Z, and ends standing where it rests.
    ///
    /// # Errors
    /// The rig is not a biped with the standard body names.
    pub fn get_up_face_down(rig: &Rig) -> Result<Self> {
        FACE_DOWN.clip(rig)
    }
}
