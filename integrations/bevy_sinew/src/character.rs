//! Characters as assets.

use std::path::Path;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use sinew::{FitOptions, ImportOptions};

/// A rig with its mesh and its clips. Load one from the asset server, or convert one that Sinew made.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct Character(pub sinew::Character);

impl From<sinew::Character> for Character {
    fn from(character: sinew::Character) -> Self {
        Self(character)
    }
}

/// How a [`Character`] is fitted to its file. The defaults suit most files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CharacterSettings {
    /// The height to scale it to, in metres.
    pub height: Option<f32>,
    /// Its mass in kilograms.
    pub mass: Option<f32>,
    /// The names of the meshes to load, if not all of them.
    pub meshes: Option<Vec<String>>,
}

impl CharacterSettings {
    fn options(&self) -> ImportOptions {
        let fit = self.height.into_iter().fold(FitOptions::default(), FitOptions::height);
        let fit = self.mass.into_iter().fold(fit, FitOptions::mass);
        self.meshes.iter().fold(ImportOptions::default().fit(fit), ImportOptions::meshes)
    }
}

/// Reads a [`Character`] from a `.glb`, `.gltf` or `.vrm` file, and the files that it names in its folder.
///
/// It claims no extension, so the same file still loads as a Bevy scene. The handle's type selects it.
#[derive(TypePath, Debug)]
pub struct CharacterLoader;

impl AssetLoader for CharacterLoader {
    type Asset = Character;
    type Settings = CharacterSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &CharacterSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Character> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let mut options = settings.options();
        for name in options.linked_files(&bytes)? {
            let path = context.path().resolve_embed(&AssetPath::from_path(Path::new(&name)));
            options = options.linked_file(name, context.read_asset_bytes(path).await?);
        }
        let character = sinew::Character::from_bytes(&bytes, &options)?;
        for warning in character.warnings() {
            warn!("{}: {warning}", context.path());
        }
        Ok(character.into())
    }
}
