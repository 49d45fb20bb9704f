//! The profiling API that `sinew bench` is built on.

use std::time::Duration;

use sinew::profile::{Clock, Stage, Timing};
use sinew::scene::{Scene, SceneOptions};
use sinew::{Backend, CpuWorld, GpuWorld, Settings, wgpu};

use crate::support::adapter;

fn start(world: &mut dyn Backend) {
    Scene::open("drop", &SceneOptions::default().count(8)).unwrap().start(world).unwrap();
    world.run(1).unwrap();
}

fn assert_has_stages(timing: &Timing) {
    let sum: Duration = Stage::ALL.iter().map(|&stage| timing.stage(stage).unwrap()).sum();
    assert!(sum == timing.total() && timing.stage(Stage::Sweep) > Some(Duration::ZERO) && timing.steps() == 2);
}

#[test]
fn the_cpu_times_its_stages_only_when_asked() {
    let mut world = CpuWorld::new(Settings::default()).unwrap();
    start(&mut world);
    world.set_profiling(true);
    world.run(2).unwrap();
    let [timing] = world.take_profile().timings[..] else { panic!("one batch was timed") };
    assert_has_stages(&timing);
    assert!(timing.clock() == Clock::Wall && world.take_profile().timings.is_empty());
}

/// Metal would lose the device otherwise.
#[test]
fn the_gpu_times_only_the_total_once_stages_would_take_too_many_passes() {
    let required_features = wgpu::Features::TIMESTAMP_QUERY;
    let Some(adapter) = adapter().filter(|adapter| adapter.features().contains(required_features)) else { return };
    let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let mut settings = Settings::default();
    // A step then has over 512 passes, so one fits and two do not.
    (settings.substeps, settings.sweeps) = (16, 13);
    let mut world = GpuWorld::new(&device, &queue, settings).unwrap();
    start(&mut world);
    world.set_profiling(true);
    let have_stages = |world: &mut GpuWorld| {
        let timings = world.take_profile().timings;
        assert!(timings.iter().all(|timing| timing.clock() == Clock::Timestamps && timing.total() > Duration::ZERO));
        timings.iter().map(|timing| timing.stage(Stage::Sweep).is_some()).collect::<Vec<_>>()
    };
    world.run(2).unwrap();
    assert_eq!(have_stages(&mut world), [false]);

    let mut encoder = device.create_command_encoder(&Default::default());
    (0..3).for_each(|_| world.step(&mut encoder).unwrap());
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(have_stages(&mut world).iter().filter(|&&has| has).count(), 1, "of three steps in one encoder");

    world.run(1).unwrap();
    assert_eq!(have_stages(&mut world), [true], "finished batches give their passes back");
}

#[test]
fn the_gpu_uses_timestamps_or_else_a_labelled_wall_clock_that_waits() {
    let Some(features) = adapter().map(|adapter| adapter.features()) else { return };
    for required_features in [wgpu::Features::empty(), features & wgpu::Features::TIMESTAMP_QUERY] {
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter().unwrap().request_device(&descriptor)).unwrap();
        let mut world = GpuWorld::new(&device, &queue, Settings::default()).unwrap();
        start(&mut world);
        world.set_profiling(true);
        world.run(2).unwrap();
        assert_eq!(world.statistics().steps, 3, "the steps have finished");
        let profile = world.take_profile();
        let [timing] = profile.timings[..] else { panic!("one batch was timed: {profile:?}") };
        if required_features.is_empty() || profile.dropped == 1 {
            assert!(
                timing.clock() == Clock::Wall
                    && timing.total() > Duration::ZERO
                    && timing.stage(Stage::Sweep).is_none()
            );
        } else {
            assert_eq!(timing.clock(), Clock::Timestamps);
            assert_has_stages(&timing);
        }
    }
}
