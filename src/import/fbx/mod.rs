//! FBX, binary and ASCII. `ufbx` parses the file, and the result is laid out as a glTF document, so that both formats
//! have one reader, with one fit and the same warnings and limits.

#[cfg(all(feature = "fbx", not(target_arch = "wasm32")))]
mod animation;
#[cfg(all(feature = "fbx", not(target_arch = "wasm32")))]
mod material;
#[cfg(all(feature = "fbx", not(target_arch = "wasm32")))]
mod mesh;
#[cfg(all(feature = "fbx", not(target_arch = "wasm32")))]
mod normals;
#[cfg(all(feature = "fbx", not(target_arch = "wasm32")))]
mod scene;
#[cfg(all(feature = "fbx", not(target_arch = "wasm32")))]
mod skin;
#[cfg(all(feature = "fbx", not(target_arch = "wasm32")))]
mod values;

#[cfg(all(feature = "fbx", not(target_arch = "wasm32")))]
pub(super) use scene::convert;

/// An ASCII file's opening comments are shorter than this.
const HEADER_BYTES: usize = 4096;

pub(super) fn is_fbx(bytes: &[u8]) -> bool {
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let lines = text[..text.len().min(HEADER_BYTES)].split(|&byte| byte == b'\n' || byte == b'\r');
    let mut lines = lines.map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let first = lines.find(|line| !line.starts_with(b";") || line.starts_with(b"; FBX"));
    let openings: [&[u8]; 3] = [b"Kaydara FBX", b"; FBX", b"FBXHeaderExtension"];
    first.is_some_and(|line| openings.iter().any(|opening| line.starts_with(opening)))
}

#[cfg(any(not(feature = "fbx"), target_arch = "wasm32"))]
pub(super) fn convert<'a>(
    _bytes: &[u8],
    _path: &std::path::Path,
    _folder: super::gltf::uri::Folder,
) -> super::gltf::Parsed<super::gltf::document::Document<'a>> {
    let cause = match cfg!(target_arch = "wasm32") {
        true => "an FBX file cannot be read in a browser; export it as glTF 2.0",
        false => "an FBX file needs Sinew's `fbx` feature; turn it on, or export the file as glTF 2.0",
    };
    Err(super::gltf::Fault::new("byte 0", cause))
}
