//! A Bevy scene walks in a circle with Bevy's animation. Press Space to knock it down, and it gets up and walks on.

use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use bevy_sinew::prelude::*;

const FILE: &str = "mannequin.glb";
/// The index of the walk among the file's animations.
const WALK: usize = 1;
/// In m/s and rad/s.
const SPEED: f32 = 1.3;
const TURN_RATE: f32 = 0.8;
/// In N·s.
const BLOW: f32 = 120.0;

#[derive(Resource)]
struct Walk {
    graph: AnimationGraphHandle,
    node: AnimationNodeIndex,
}

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, SinewPlugin::default(), game)).run()
}

/// Adds the scene and its systems.
pub fn game(app: &mut App) {
    app.add_systems(Startup, setup).add_systems(Update, (walk, strike, report));
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    let (graph, node) = AnimationGraph::from_clip(assets.load(GltfAssetLabel::Animation(WALK).from_asset(FILE)));
    commands.insert_resource(Walk { graph: AnimationGraphHandle(assets.add(graph)), node });
    let scene = WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(FILE)));
    let ragdoll = Ragdoll::new(assets.load(FILE)).state(RagdollState::Animated);
    commands
        .spawn((scene, ragdoll, Hero, AutoRecover, Transform::from_xyz(-SPEED / TURN_RATE, 0.0, 0.0)))
        .observe(play);

    let ground = Mesh3d(assets.add(Plane3d::new(Vec3::Y, Vec2::splat(40.0)).into()));
    commands.spawn((ground, MeshMaterial3d(assets.add(StandardMaterial::from_color(Color::srgb(0.5, 0.5, 0.5))))));
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-3.0, 5.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 3.0, 7.0).looking_at(0.5 * Vec3::Y, Vec3::Y)));
}

/// Starts the walk as in any Bevy program.
fn play(
    ready: On<WorldInstanceReady>,
    children: Query<&Children>,
    mut players: Query<&mut AnimationPlayer>,
    walk: Res<Walk>,
    mut commands: Commands,
) {
    for entity in children.iter_descendants(ready.entity) {
        if let Ok(mut player) = players.get_mut(entity) {
            player.play(walk.node).repeat();
            commands.entity(entity).insert(walk.graph.clone());
        }
    }
}

fn walk(mut heroes: Query<(&mut Transform, &HeroStatus)>, time: Res<Time>) {
    for (mut transform, _) in heroes.iter_mut().filter(|(_, status)| !status.is_down) {
        transform.rotate_y(TURN_RATE * time.delta_secs());
        let step = transform.local_z() * SPEED * time.delta_secs();
        transform.translation += step;
    }
}

fn strike(keys: Res<ButtonInput<KeyCode>>, heroes: Query<(Entity, &Transform), With<Hero>>, mut commands: Commands) {
    for (hero, transform) in heroes.iter().filter(|_| keys.just_pressed(KeyCode::Space)) {
        commands.entity(hero).insert(Hit::limb("head", transform.local_z() * -BLOW));
    }
}

fn report(mut events: MessageReader<RagdollEvent>) {
    for event in events.read().filter(|event| !matches!(event.kind, EventKind::Impact { .. })) {
        info!("{:?}", event.kind);
    }
}
