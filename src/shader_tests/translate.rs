//! naga's back ends, at the versions that wgpu needs for compute shaders.

use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::ModuleInfo;
use naga::{EntryPoint, Module};

type Outcome = Result<(), Box<dyn std::error::Error>>;
type Translate = fn(&Module, &ModuleInfo, &EntryPoint) -> Outcome;

pub const LANGUAGES: &[(&str, Translate)] =
    &[("SPIR-V", to_spirv), ("HLSL", to_hlsl), ("MSL", to_msl), ("GLSL", to_glsl)];

fn to_spirv(module: &Module, info: &ModuleInfo, entry: &EntryPoint) -> Outcome {
    let pipeline = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
    spv::write_vec(module, info, &spv::Options::default(), Some(&pipeline))?;
    Ok(())
}

fn to_hlsl(module: &Module, info: &ModuleInfo, entry: &EntryPoint) -> Outcome {
    let pipeline = hlsl::PipelineOptions { entry_point: Some((entry.stage, entry.name.clone())) };
    let written = hlsl::Writer::new(String::new(), &hlsl::Options::default(), &pipeline).write(module, info, None)?;
    Ok(written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
}

fn to_msl(module: &Module, info: &ModuleInfo, entry: &EntryPoint) -> Outcome {
    let options = msl::Options { lang_version: (2, 1), ..Default::default() };
    let pipeline = msl::PipelineOptions { entry_point: Some((entry.stage, entry.name.clone())), ..Default::default() };
    let (_, written) = msl::write_string(module, info, &options, &pipeline)?;
    Ok(written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
}

fn to_glsl(module: &Module, info: &ModuleInfo, entry: &EntryPoint) -> Outcome {
    let options = glsl::Options { version: glsl::Version::new_gles(310), ..Default::default() };
    let pipeline =
        glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
    glsl::Writer::new(String::new(), module, info, &options, &pipeline, Default::default())?.write()?;
    Ok(())
}
