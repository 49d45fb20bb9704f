//! `sinew` with no command, where no window can be opened.

use std::path::Path;

use sinew::Result;

use crate::arguments::{Options, SceneArguments};
use crate::bench::Sweep;
use crate::output::{self, OutputFile};
use crate::render::{PICTURE_SIZE, Studio};
use crate::session::BackendKind;

pub const SCENE: &str = "demo";
const PICTURE: &str = "sinew-demo.png";
const COUNTS: [u32; 2] = [100, 400];
const TIMED_SECONDS: f64 = 1.0;
/// Two blasts have gone off by then.
const PICTURE_SECONDS: f64 = 2.1;

/// A timing table and, given an adapter, a picture.
pub fn headless(options: &Options) -> Result<()> {
    let sweep = Sweep {
        scenes: vec![SCENE.into()],
        counts: options.count.map_or(COUNTS.into(), |count| vec![count]),
        options: Options { seconds: options.seconds.or(Some(TIMED_SECONDS)), no_sleep: true, ..options.clone() },
        budget: None,
    };
    let plan = sweep.plan()?;
    let gpu = BackendKind::adapter(options.backend.filter(|&backend| backend == BackendKind::Gpu))?;
    output::print(pollster::block_on(sweep.run(plan, gpu.as_ref()))?)?;
    let Some(gpu) = &gpu else { return Ok(()) };

    let scene = SceneArguments { scene: SCENE.into(), options: options.clone() }.open()?;
    let studio = Studio { gpu, scene: &scene, options, size: PICTURE_SIZE };
    let label =
        studio.photograph(OutputFile::create(Path::new(PICTURE))?, options.seconds.unwrap_or(PICTURE_SECONDS))?;
    output::print(format_args!("\nwrote {PICTURE}: {} ragdolls simulated on {label}", scene.count()))
}
