//! A crowd falls onto a boulder. It is skinned from Sinew's palette, with no readback.

use bevy::prelude::*;
use bevy_sinew::prelude::*;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, SinewPlugin::default())).add_systems(Startup, setup).run()
}

/// Spawns the scene.
pub fn setup(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    let mannequin = assets.load("mannequin.glb");
    for index in 0..256 {
        let cell = Vec3::new((index % 8) as f32 - 3.5, (index / 64) as f32, (index / 8 % 8) as f32 - 3.5);
        commands.spawn((
            Ragdoll::new(mannequin.clone()).state(RagdollState::Limp).spin(Vec3::new(cell.z, 1.0, -cell.x)),
            Transform::from_translation(cell * Vec3::new(1.6, 2.0, 1.6) + 3.5 * Vec3::Y),
            Tint(Color::hsl(index as f32 * 137.5 % 360.0, 0.7, 0.75)),
        ));
    }

    let stone = MeshMaterial3d(assets.add(StandardMaterial::from_color(Color::srgb(0.5, 0.5, 0.5))));
    commands.spawn((Collider::sphere(3.0)?, Mesh3d(assets.add(Sphere::new(3.0).into())), stone.clone()));
    // Sinew has a floor at a height of 0 unless its settings say otherwise.
    commands.spawn((Mesh3d(assets.add(Plane3d::new(Vec3::Y, Vec2::splat(40.0)).into())), stone));
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-3.0, 5.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 9.0, 20.0).looking_at(2.0 * Vec3::Y, Vec3::Y)));
    Ok(())
}
