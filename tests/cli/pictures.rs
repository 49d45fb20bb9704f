//! What `render`, `inspect` and the demo draw.

use std::io::Cursor;

use crate::support::{Folder, adapter, assert_says};

/// The size, and the columns of the pixels that are plainly red, which the sky and floor never are.
fn red_columns(png: &[u8]) -> ([u32; 2], Vec<u32>) {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut rgb).unwrap();
    let red = (0..).zip(rgb.chunks(3)).filter(|(_, pixel)| pixel[0] > pixel[2].saturating_add(50));
    ([info.width, info.height], red.map(|(index, _)| index % info.width).collect())
}

const WALKER: &str = "seconds = 1\n[[ragdoll]]\nstate = \"animated\"\nposition = [498, 0, 0]\nmove = [4, 0, 0]\n";

#[test]
fn a_picture_frames_the_scene_or_takes_its_camera() {
    let Some(_) = adapter() else { return };
    let folder = Folder::new();
    folder.write("free.toml", WALKER);
    folder.write("fixed.toml", format!("{WALKER}[camera]\nposition = [500, 1, 7]\ntarget = [500, 1, 0]"));
    for (arguments, expected) in
        [("free.toml", 60..100), ("fixed.toml --at 0", 20..60), ("fixed.toml --at 1", 100..140)]
    {
        folder.succeeds(&format!("render {arguments} --backend cpu --size 160x90 --out picture.png"));
        let (size, columns) = red_columns(&folder.read("picture.png"));
        assert!(size == [160, 90] && columns.len() > 20, "{arguments}");
        assert!(columns.iter().all(|column| expected.contains(column)), "{arguments}: {columns:?}");
    }
}

#[test]
fn a_gif_lasts_as_long_as_the_run_and_moves() {
    let Some(_) = adapter() else { return };
    let folder = Folder::new();
    folder.write("walker.toml", WALKER);
    folder.succeeds("render walker.toml --backend cpu --size 96x54 --fps 6 --out walk.gif");
    let decoder = gif::DecodeOptions::new().read_info(Cursor::new(folder.read("walk.gif"))).unwrap();
    let frames: Vec<gif::Frame<'_>> = decoder.into_iter().map(Result::unwrap).collect();
    assert_eq!((frames.len(), frames.iter().map(|frame| frame.delay).sum::<u16>()), (6, 100));
    let drawn = |frame: &gif::Frame<'_>| frame.buffer.iter().filter(|&&index| Some(index) != frame.transparent).count();
    assert_eq!(drawn(&frames[0]), 96 * 54);
    assert!(frames[1..].iter().all(|frame| (20..96 * 54 / 4).contains(&drawn(frame))));
}

#[test]
fn inspect_draws_three_views_and_the_demo_leaves_a_picture() {
    let Some(_) = adapter() else { return };
    let folder = Folder::new();
    folder.write("rig.toml", "version = 1\npreset = \"humanoid\"");
    assert_says(&folder.succeeds("inspect rig.toml --out rig.png --size 300x200"), &["15 bodies"]);
    let (_, columns) = red_columns(&folder.read("rig.png"));
    assert!([0..120, 140..160, 180..300].iter().all(|part| columns.iter().any(|column| part.contains(column))));

    assert_says(&folder.succeeds("--count 9 --seconds 0.1 --backend cpu"), &["µs/ragdoll", "sinew-demo.png"]);
    assert!(red_columns(&folder.read("sinew-demo.png")).1.len() > 500);
}
