//! Fits a ragdoll to any skinned character.

pub(crate) mod recognise;
