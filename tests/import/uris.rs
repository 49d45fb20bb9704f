//! A file's URIs stay in its own folder. Every file here is made by the test.

use crate::support::assert_says;
use crate::writer::File;
use serde_json::json;
use sinew::import::Model;
use sinew::{ImportOptions, Result};
use std::{fs, path::Path};

/// A folder `model` with a subfolder, and a copy of the buffer in each and beside them.
fn folders() -> tempfile::TempDir {
    let top = tempfile::tempdir().unwrap();
    fs::create_dir_all(top.path().join("model/data")).unwrap();
    for name in ["outside.bin", "model/a b é.bin", "model/100%.bin", "model/data/inner.bin"] {
        fs::write(top.path().join(name), File::triangle().binary).unwrap();
    }
    top
}

fn load(top: &Path, uri: &str, allow_outside: bool) -> Result<Model> {
    let path = top.join("model/model.gltf");
    fs::write(&path, File::triangle().gltf(Some(uri))).unwrap();
    Model::load(path, &ImportOptions::default().allow_outside_files(allow_outside))
}

#[test]
fn files_in_the_folder_are_read_however_they_are_spelt() {
    let top = folders();
    for uri in
        ["a%20b%20%C3%A9.bin", "a b é.bin", "100%.bin", "./data/inner.bin", "data\\inner.bin", "data/../100%25.bin"]
    {
        assert_eq!(load(top.path(), uri, false).unwrap().mesh, File::triangle().model().unwrap().mesh, "{uri}");
    }
    assert_says(load(top.path(), "gone.bin", false).unwrap_err(), &["model.gltf", "buffers[0]", "gone.bin"]);
    assert_says(load(top.path(), "data", false).unwrap_err(), &["not a regular file"]);
}

#[test]
fn files_outside_need_permission() {
    let top = folders();
    let absolute = top.path().join("outside.bin").display().to_string();
    let mut uris =
        vec!["../outside.bin", "%2e%2e%2foutside.bin", "..\\outside.bin", "data/../../outside.bin", &absolute];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, top.path().join("model/link.bin")).unwrap();
        uris.push("link.bin");
    }
    for uri in uris {
        assert_says(load(top.path(), uri, false).unwrap_err(), &["buffers[0]", "outside", "allow_outside_files"]);
        assert!(load(top.path(), uri, true).is_ok(), "{uri}");
    }
}

#[test]
fn a_url_is_never_fetched() {
    let top = folders();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = server.local_addr().unwrap();
    for prefix in ["http://", "HTTPS://", "ftp://", "file://", "//", "\\\\"] {
        assert_says(load(top.path(), &format!("{prefix}{address}/a.bin"), true).unwrap_err(), &["network"]);
    }
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn a_picture_outside_is_left_out_unless_permitted() {
    let top = folders();
    image::RgbImage::new(1, 1).save(top.path().join("skin.png")).unwrap();
    let mut file = File::triangle();
    file.paint_with(json!({"uri": "../skin.png"}));
    let path = top.path().join("model/model.glb");
    fs::write(&path, file.glb()).unwrap();
    let model = Model::load(&path, &ImportOptions::default()).unwrap();
    assert!(model.mesh.textures().is_empty());
    assert_says(model.warnings.join("\n"), &["images[0]", "outside"]);
    let permitted = Model::load(&path, &ImportOptions::default().allow_outside_files(true)).unwrap();
    assert_eq!(permitted.mesh.textures().len(), 1);
}

#[test]
fn bytes_have_no_folder() {
    let top = folders();
    let uri = top.path().join("outside.bin").display().to_string();
    let options = ImportOptions::default().allow_outside_files(true);
    assert_says(Model::from_bytes(&File::triangle().gltf(Some(&uri)), &options).unwrap_err(), &["needs a folder"]);
}

#[test]
fn a_file_in_memory_takes_its_linked_files_from_the_host() {
    let (triangle, options) = (File::triangle(), ImportOptions::default());
    let text = triangle.gltf(Some("data\\a%20b.bin"));
    assert_eq!(options.linked_files(&text).unwrap(), ["data/a b.bin"]);
    assert_says(Model::from_bytes(&text, &options).unwrap_err(), &["buffers[0]", "needs a folder"]);
    let given = |bytes: &[u8]| Model::from_bytes(&text, &options.clone().linked_file("data/a b.bin", bytes.into()));
    assert_eq!(given(&triangle.binary).unwrap().mesh, triangle.model().unwrap().mesh);
    assert_says(given(&triangle.binary[..4]).unwrap_err(), &["buffers[0]", "truncated"]);
}

#[test]
fn only_the_linked_files_that_may_be_read_are_listed() {
    let (mut file, options) = (File::triangle(), ImportOptions::default());
    for uri in ["skin.png", "skin.png", "../up.png", "/root.png", "https://example.invalid/a.png", "data:,x"] {
        file.push("images", json!({"uri": uri}));
    }
    assert_eq!(options.linked_files(&file.glb()).unwrap(), ["skin.png"]);
    assert_says(options.linked_files(b"nonsense").unwrap_err(), &["not a glTF"]);
    let trusting = options.allow_outside_files(true);
    assert_eq!(trusting.linked_files(&file.gltf(None)).unwrap(), ["../up.png", "/root.png", "skin.png"]);
}
