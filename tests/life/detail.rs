//! Level of detail.

use sinew::glam::Vec3;
use sinew::{Settings, Spawn, State};

use crate::cast::*;
use crate::support::*;

#[test]
fn far_characters_are_animated_with_hysteresis() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let guard = cast.spawn(Spawn::at(Vec3::ZERO).playing(cast.idle));
        let mut state_at = |distances: &[f32], steps: u32| {
            cast.world.set_viewpoints(distances.iter().map(|&distance| Vec3::new(distance, 1.0, 0.0))).unwrap();
            cast.after(steps, guard).summary.state
        };
        assert_eq!(state_at(&[63.0], 80), State::Active);
        assert_eq!(state_at(&[67.0, -10.0], 25), State::Active);
        assert_eq!(state_at(&[67.0], 25), State::Animated);
        assert_eq!(state_at(&[63.0], 25), State::Animated);
        assert_eq!(state_at(&[59.0], 25), State::Active);
        assert_eq!(state_at(&[200.0], 80), State::Animated);
        assert_eq!(state_at(&[], 25), State::Active);
    });
}

#[test]
fn a_far_character_that_is_hit_still_falls() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let guard = cast.spawn(Spawn::at(Vec3::ZERO).playing(cast.idle));
        cast.world.set_viewpoints([Vec3::X * 300.0]).unwrap();
        assert_eq!(cast.after(90, guard).summary.state, State::Animated);
        assert_eq!(cast.world.statistics().awake, 0);
        cast.command(guard).hit_limb("chest", Vec3::NEG_Z * 350.0).unwrap();
        let after = cast.after(180, guard);
        assert!(after.summary.fallen && after.summary.center.y < 0.3 && lowest(&cast.rig, &after.bodies) > -0.02);
    });
}

#[test]
fn solving_is_cheaper_beyond_the_cheap_distance_alone() {
    on_both(|new| {
        let fall = |distances: &[f32]| {
            let mut cast = Cast::new(new(Settings::default()));
            let guard = cast.spawn(lying(Vec3::Y * 0.3, 0.0).spin([1.0, 2.0, 3.0]));
            for &distance in distances {
                cast.world.set_viewpoints([Vec3::X * distance]).unwrap();
                cast.world.run(1).unwrap();
            }
            cast.after(30 - distances.len() as u32, guard).bodies
        };
        let (near, far) = (fall(&[]), fall(&[25.0]));
        assert!(near != far && near[0].position.distance(far[0].position) < 0.05);
        assert!(fall(&[23.0]) == near && fall(&[25.0, 23.0]) == far);
    });
}
