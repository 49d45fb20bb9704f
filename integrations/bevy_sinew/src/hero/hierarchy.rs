//! Reads and writes world transforms before Bevy has propagated them.

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;

#[derive(SystemParam)]
pub(super) struct Hierarchy<'w, 's> {
    pub transforms: Query<'w, 's, &'static mut Transform>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Hierarchy<'_, '_> {
    /// The world transform of an entity's parent.
    fn above(&self, entity: Entity) -> Affine3A {
        let ancestors = self.parents.iter_ancestors(entity).filter_map(|ancestor| self.transforms.get(ancestor).ok());
        ancestors.fold(Affine3A::IDENTITY, |below, transform| transform.compute_affine() * below)
    }

    /// Where an entity is in the world.
    pub fn place(&self, entity: Entity) -> Affine3A {
        self.above(entity) * self.transforms.get(entity).map_or(Affine3A::IDENTITY, Transform::compute_affine)
    }

    /// Gives an entity the local transform that puts it there.
    pub fn put(&mut self, entity: Entity, place: Affine3A) {
        let local = Transform::from_matrix((self.above(entity).inverse() * place).into());
        if let Ok(mut transform) = self.transforms.get_mut(entity) {
            transform.set_if_neq(local);
        }
    }
}
