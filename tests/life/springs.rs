//! Grabbing, dragging and hanging.

use sinew::glam::{DVec3, Vec3};
use sinew::{Settings, Spring, State};

use crate::cast::*;
use crate::support::*;

#[test]
fn it_hangs_by_a_forearm_until_released() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let (guard, forearm) = (cast.spawn(limp(Vec3::ZERO)), cast.body("forearm_l"));
        let (hook, wrist) = (DVec3::new(0.2, 3.0, 0.0), Vec3::NEG_Y * 0.12);
        cast.command(guard).grab(forearm, Spring::new(hook, 2e4, 2e3, 1200.0).at(wrist)).unwrap();
        let (film, mut worst) = (cast.film(200, guard), Worst::default());
        film.iter().for_each(|reading| worst.see(&cast.rig, reading));
        assert!(worst.gap_mm < 0.1 && worst.overshoot_degrees < 10.0, "{worst:?}");
        for pair in film.windows(2).filter(|pair| pair[1].summary.contacts == 0 && pair[0].summary.center.y > 1.2) {
            let force = 70.0 * ((pair[1].summary.velocity - pair[0].summary.velocity) / DT + Vec3::Y * 9.81);
            assert!(force.length() < 1.01 * 1200.0, "{force}");
        }
        let stretch = film[200].bodies[forearm].point(wrist).distance(hook);
        assert!((stretch - 70.0 * 9.81 / 2e4).abs() < 0.01, "{stretch} m");
        assert!(lowest(&cast.rig, &film[200].bodies) > 0.3);
        cast.command(guard).release();
        assert!(cast.after(12, guard).summary.velocity.y < -1.5);
    });
}

#[test]
fn the_force_is_capped_and_one_step_is_one_step() {
    on_both(|new| {
        let mut cast = Cast::new(new(space()));
        let spring = |x: f32| Spring::new([x, 1.3, 1000.0], 1e5, 0.0, 140.0);
        let (held, tugged) = (cast.spawn(animated(Vec3::ZERO)), cast.spawn(animated(Vec3::X * 5.0)));
        cast.command(held).grab("chest", spring(0.0)).unwrap();
        cast.command(tugged).grab("chest", spring(5.0).for_one_step()).unwrap();
        for (reading, steps) in run_and_read(&mut cast.world, 15).iter().zip([15.0, 1.0]) {
            assert_eq!(reading.summary.state, State::Active);
            assert!((reading.summary.velocity.z / (2.0 * steps * DT) - 1.0).abs() < 0.01);
        }
    });
}

#[test]
fn a_sleeper_is_dragged_and_a_weak_spring_cannot_lift_it() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let [dragged, heavy] = [0.0, 8.0].map(|x| cast.spawn(lying(Vec3::new(x, 0.2, 0.0), 0.0)));
        cast.run_until_asleep();
        cast.command(heavy).grab("chest", Spring::new([8.0, 5.0, 0.0], 1e4, 100.0, 200.0)).unwrap();
        for step in 0..12 {
            let hand = Vec3::new(0.1, 0.6, 1.0 + 0.3 * step as f32);
            cast.command(dragged).grab("foot_l", Spring::new(hand, 5e3, 300.0, 1500.0)).unwrap();
            cast.world.run(10).unwrap();
        }
        assert!(cast.after(0, dragged).summary.center.z > 2.5);
        assert!(lowest(&humanoid(), &cast.after(0, heavy).bodies) < 0.01);
    });
}
