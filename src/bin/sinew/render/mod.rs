//! `sinew render`.

mod animation;
mod framing;

use std::path::{Path, PathBuf};

use sinew::render::Stage;
use sinew::scene::Scene;
use sinew::{Error, Result, wgpu};

use self::animation::Animation;
pub use self::framing::Framing;
use crate::arguments::{self, Options, SceneArguments};
use crate::output::{self, OutputFile};
use crate::session::{BackendKind, Gpu, Scenery, Session};

pub const PICTURE_SIZE: [u32; 2] = [1280, 720];
const ANIMATION_SIZE: [u32; 2] = [640, 360];

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneArguments,
    /// A .png or a .gif
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The time of a .png [default: the end], or the start of a .gif [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = arguments::seconds)]
    at: Option<f64>,
    /// In pixels [default: 1280x720 for a .png, 640x360 for a .gif]
    #[arg(long, value_name = "WxH", value_parser = arguments::size)]
    size: Option<[u32; 2]>,
    /// The frames per second of a .gif
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=50))]
    fps: u32,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { scene: SceneArguments { options, .. }, out, at, size, fps } = arguments;
    let is_animation = has_extension(out, "gif");
    if !is_animation && !has_extension(out, "png") {
        return Err(Error::invalid("--out", format!("{} must end in .png or .gif", out.display())));
    }
    let scene = arguments.scene.open()?;
    if let Some(at) = at.filter(|&at| is_animation && at > scene.seconds()) {
        return Err(Error::invalid("--at", format!("{at} s is after the run's end at {} s", scene.seconds())));
    }
    let file = OutputFile::create(out)?;
    let gpu = Gpu::headless()?;
    let size = size.unwrap_or(if is_animation { ANIMATION_SIZE } else { PICTURE_SIZE });
    let studio = Studio { gpu: &gpu, scene: &scene, options, size };
    let label = match is_animation {
        true => studio.film(file, at.unwrap_or(0.0), *fps)?,
        false => studio.photograph(file, at.unwrap_or(scene.seconds()))?,
    };
    let ([width, height], count) = (size, scene.count());
    output::print(format_args!("wrote {}: {width}x{height}, {count} ragdolls simulated on {label}", out.display()))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Takes pictures of one scene. Both methods return the back end's label.
pub struct Studio<'a> {
    pub gpu: &'a Gpu,
    pub scene: &'a Scene,
    pub options: &'a Options,
    pub size: [u32; 2],
}

impl Studio<'_> {
    pub fn photograph(&self, file: OutputFile, seconds: f64) -> Result<String> {
        let (mut session, last) = (self.start()?, self.step_at(seconds));
        let progress = output::progress(last, "simulating");
        progress.wrap_iter(0..last).try_for_each(|_| session.step())?;
        let mut framing = Framing::new(self.scene, &session);
        pollster::block_on(framing.include(&mut session))?;

        let mut scenery = Scenery::new(self.gpu, &mut session)?;
        scenery.update(&mut session.world)?;
        let viewpoint = framing.viewpoint(session.time(), self.size);
        write_png(file, &scenery.capture(&mut stage(self.gpu)?, &session.world, viewpoint, self.size)?, self.size)?;
        Ok(session.label)
    }

    fn film(&self, mut file: OutputFile, start: f64, fps: u32) -> Result<String> {
        let framing = self.rehearse(self.step_at(start))?;
        let (mut session, mut stage) = (self.start()?, stage(self.gpu)?);
        let mut scenery = Scenery::new(self.gpu, &mut session)?;
        let frames = ((self.scene.seconds() - start) * f64::from(fps)).round().max(1.0) as u64;
        let mut animation = Animation::new(self.size, fps, &mut file)?;
        let progress = output::progress(frames, "drawing");
        for frame in progress.wrap_iter(0..frames) {
            let due = self.step_at(start + frame as f64 / f64::from(fps));
            (session.world.steps()..due).try_for_each(|_| session.step())?;
            scenery.update(&mut session.world)?;
            let viewpoint = framing.viewpoint(session.time(), self.size);
            animation.add(&scenery.capture(&mut stage, &session.world, viewpoint, self.size)?)?;
        }
        animation.finish()?;
        file.commit()?;
        Ok(session.label)
    }

    /// A camera that stands still must know where everything will go. Runs repeat exactly, so it looks at one.
    fn rehearse(&self, first: u64) -> Result<Framing> {
        const LOOKS: u64 = 12;
        let (mut session, last) = (self.start()?, self.scene.steps());
        let mut framing = Framing::new(self.scene, &session);
        if self.scene.camera().is_none() {
            let progress = output::progress(LOOKS + 1, "framing");
            for look in progress.wrap_iter(0..=LOOKS) {
                let due = first + last.saturating_sub(first) * look / LOOKS;
                (session.world.steps()..due).try_for_each(|_| session.step())?;
                pollster::block_on(framing.include(&mut session))?;
            }
        }
        Ok(framing)
    }

    fn start(&self) -> Result<Session> {
        let gpu = Some(self.gpu).filter(|_| self.options.backend != Some(BackendKind::Cpu));
        let mut session = Session::start(self.scene, self.options.settings(self.scene), gpu)?;
        session.world.run(0)?;
        Ok(session)
    }

    fn step_at(&self, seconds: f64) -> u64 {
        (seconds * f64::from(self.scene.settings().rate)).round() as u64
    }
}

/// A stage for offscreen pictures.
pub fn stage(gpu: &Gpu) -> Result<Stage> {
    Stage::new(&gpu.device, &gpu.queue, wgpu::TextureFormat::Rgba8UnormSrgb)
}

pub fn write_png(mut file: OutputFile, rgba: &[u8], [width, height]: [u32; 2]) -> Result<()> {
    let rgb: Vec<u8> = rgba.chunks_exact(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&rgb).and(writer.finish()));
    written.map_err(|error| file.fault(error))?;
    file.commit()
}
