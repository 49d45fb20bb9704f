//! Events, their stamps, and what goes when there are too many.

use sinew::glam::Vec3;
use sinew::{EventKind, Settings, State};

use crate::cast::*;
use crate::support::*;

#[test]
fn a_fall_is_told_with_its_steps() {
    on_both(|new| {
        let mut cast = Cast::new(new(Settings::default()));
        let corpse = cast.spawn(lying(Vec3::new(30.0, 1.0, 0.0), 0.0));
        let height = lowest(&humanoid(), &cast.after(0, corpse).bodies) as f32;
        cast.run_until_asleep();
        let step = cast.world.steps();
        cast.command(corpse).shove(Vec3::Y).unwrap();
        cast.world.run(1).unwrap();
        let events: Vec<_> = cast.world.events().collect();
        assert!(events.iter().all(|event| event.ragdoll == corpse) && events.is_sorted_by_key(|event| event.step));
        let first = events.iter().find(|event| event.kind != EventKind::Fell).unwrap();
        let EventKind::Impact { point, impulse, speed, .. } = first.kind else { panic!("{first:?}") };
        let seconds = (2.0 * height / 9.81).sqrt();
        assert!((first.step as f32 - seconds / DT).abs() < 2.0 && (speed - 9.81 * seconds).abs() < 0.4, "{first:?}");
        assert!(impulse > 1.0 && point.y.abs() < 0.03 && (point.x - 30.0).abs() < 0.5, "{impulse} at {point}");
        let [.., asleep, woke] = events[..] else { panic!("{events:?}") };
        assert_eq!((asleep.kind, woke.kind, woke.step), (EventKind::FellAsleep, EventKind::Woke, step));
        assert_eq!((cast.world.events().count(), cast.world.statistics().dropped_events), (0, 0));
    });
}

#[test]
fn the_weakest_impacts_go_first_and_are_counted() {
    on_both(|new| {
        let tell = |event_capacity: u32| {
            let mut cast = Cast::new(new(settings(|settings| settings.event_capacity = event_capacity)));
            for (index, speed) in [1.5, 30.0, 1.5, 10.0, 1.5].into_iter().enumerate() {
                let ground = Vec3::new(3.0 * index as f32, 0.001, 0.0);
                cast.spawn(limp(ground).velocity(Vec3::NEG_Y * speed));
            }
            let guard = cast.spawn(animated(Vec3::Z * 9.0));
            cast.command(guard).activate(0.0).unwrap();
            cast.world.run(1).unwrap();
            let mut slots: Vec<u32> = cast.world.events().map(|event| event.ragdoll.slot()).collect();
            slots.dedup();
            let dropped = cast.world.statistics().dropped_events;
            cast.command(guard).deactivate(1.0).unwrap();
            cast.world.run(1).unwrap();
            assert_eq!(states(&cast.events_of(guard)), [State::BlendingOut], "a change of state outranks impacts");
            (slots, dropped)
        };
        assert_eq!(tell(16), (vec![0, 1, 2, 3, 4], 0));
        assert_eq!(tell(2), (vec![1, 3], 3));
    });
}
