//! The Rust side of the shaders' layout: their constants, the records that the host reads or writes, and the kernels.

use std::fmt::Write;

use naga::{Expression, Literal, Module, ScalarKind, StructMember, TypeInner, VectorSize};

use crate::passes::Order;
use crate::records::{Record, Records, SCRATCH, words};
use crate::shader::{ENTRY_PREFIX, PICTURE_PREFIX, Shader};
use crate::source::{Result, Source};

/// What every dispatch is told. These are no records, because WGSL lays them out.
const PARAMS: [&str; 2] = ["Params", "PoolParams"];
/// The one buffer of a step that a pool has for itself.
const POSES: &str = "poses";
/// WGSL has no constants of its own, so the shaders spell out those that clippy would have taken from `std`.
const MAY_BE_PI: &str = "#[allow(clippy::approx_constant)]";

/// `on_chip` has the entry points of the second shader.
pub fn layout(shader: &Shader, order: &Order, on_chip: &Source) -> Result<String> {
    let Shader { source, module, records, .. } = shader;
    let mut text = String::new();
    for (_, constant) in module.constants.iter() {
        let name = constant.name.as_deref().unwrap_or_default();
        let _ = match module.global_expressions[constant.init] {
            Expression::Literal(Literal::F32(value)) => {
                writeln!(text, "{MAY_BE_PI}\npub const {name}: f32 = {value:?};")
            }
            Expression::Literal(Literal::U32(value)) => writeln!(text, "pub const {name}: u32 = {value};"),
            Expression::Literal(Literal::I32(value)) => writeln!(text, "pub const {name}: u32 = {value};"),
            _ => Ok(()),
        };
    }
    let shared =
        || records.list.iter().filter(|record| ![SCRATCH, "contacts", "atomics"].contains(&record.space.as_str()));
    for (handle, ty) in module.types.iter() {
        let (Some(name), TypeInner::Struct { members, .. }) = (&ty.name, &ty.inner) else { continue };
        let record = shared().find(|record| record.name == *name);
        if record.is_some() || PARAMS.contains(&name.as_str()) {
            words(module, handle, "")
                .and_then(|words| write_struct(&mut text, module, name, members, words.len()))
                .map_err(|what| {
                    source.error(module.types.get_span(handle), &format!("the host has no type for {what}"))
                })?;
        }
        if let Some(record) = record {
            write_record(&mut text, record);
        }
    }
    write_state_records(&mut text, records);
    write_kernels(&mut text, shader, order, on_chip);
    write_enums(&mut text, shader)?;
    text.push_str(&shader.commands.rust());
    Ok(text)
}

/// A line `//# enum Name PREFIX_` makes an enum of the constants with that prefix, so that the host's matches on them
/// are checked.
fn write_enums(text: &mut String, shader: &Shader) -> Result<()> {
    for (start, line) in shader.source.lines() {
        let Some(directive) = line.strip_prefix("//# enum ") else { continue };
        let (name, prefix) = directive.split_once(' ').unwrap_or((directive, "?"));
        let variant = |(_, constant): (_, &naga::Constant)| {
            let variant = variant_name(&constant.name.as_deref()?.strip_prefix(prefix)?.to_lowercase());
            match shader.module.global_expressions[constant.init] {
                Expression::Literal(Literal::U32(value)) => Some(format!("{variant} = {value}")),
                Expression::Literal(Literal::I32(value)) => Some(format!("{variant} = {value}")),
                _ => None,
            }
        };
        let variants: Vec<String> = shader.module.constants.iter().filter_map(variant).collect();
        if variants.is_empty() {
            return Err(shader.source.error_at(start, &format!("no integer constant starts with `{prefix}`")));
        }
        text.push_str("#[derive(Clone, Copy, Debug, PartialEq, Eq)]\n");
        let _ = writeln!(text, "pub enum {name} {{ {} }}", variants.join(", "));
    }
    Ok(())
}

/// The group, first row and words of every record of the state, by which a snapshot describes itself.
fn write_state_records(text: &mut String, records: &Records) {
    text.push_str("pub const STATE_RECORDS: &[(&str, usize, &[&str])] = &[\n");
    for Record { name, .. } in records.list.iter().filter(|record| record.space == "state") {
        let _ = writeln!(text, "    ({name}::GROUP, {name}::AT, {name}::WORDS),");
    }
    text.push_str("];\n");
}

fn write_struct(text: &mut String, module: &Module, name: &str, members: &[StructMember], words: usize) -> Result<()> {
    text.push_str("#[repr(C)]\n#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]\n");
    let _ = writeln!(text, "pub struct {name} {{");
    for member in members {
        let field = member.name.as_deref().unwrap_or_default();
        let ty = match module.types[member.ty].inner {
            TypeInner::Scalar(scalar) if scalar.kind == ScalarKind::Float => "f32",
            TypeInner::Scalar(_) => "u32",
            TypeInner::Vector { size: VectorSize::Bi, scalar } if scalar.kind == ScalarKind::Float => "glam::Vec2",
            TypeInner::Vector { size: VectorSize::Tri, scalar } if scalar.kind == ScalarKind::Float => "glam::Vec3",
            TypeInner::Vector { size: VectorSize::Quad, scalar } if scalar.kind == ScalarKind::Float => "[f32; 4]",
            _ => return Err(format!("`{name}.{field}`")),
        };
        let _ = writeln!(text, "    pub {field}: {ty},");
    }
    if !words.is_multiple_of(4) {
        let _ = writeln!(text, "    pub padding: [u32; {}],", 4 - words % 4);
    }
    text.push_str("}\n");
    Ok(())
}

fn write_record(text: &mut String, record: &Record) {
    let Record { name, group, first_row, .. } = record;
    let paths: Vec<String> = record.words.iter().map(|word| format!("{name}{}", word.path)).collect();
    let _ = writeln!(
        text,
        "impl Record for {name} {{\n    const GROUP: &str = {group:?};\n    const AT: usize = {first_row};\n    \
         const WORDS: &[&str] = &{paths:?};\n}}"
    );
}

pub fn variant_name(stage: &str) -> String {
    stage.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

fn write_kernels(text: &mut String, shader: &Shader, order: &Order, on_chip: &Source) {
    let Shader { module, info, stages, .. } = shader;
    let on_chip: Vec<&str> = on_chip.function_names().filter_map(|name| name.strip_prefix(ENTRY_PREFIX)).collect();
    let first: Vec<&str> = module.entry_points.iter().map(|entry| &entry.name[ENTRY_PREFIX.len()..]).collect();
    let all = [first.as_slice(), &on_chip].concat();
    let variants: Vec<String> = all.iter().copied().map(variant_name).collect();
    let _ = writeln!(
        text,
        "#[derive(Clone, Copy, Debug, PartialEq, Eq)]\npub enum Kernel {{ {} }}\n\
         impl Kernel {{\n    pub const NAMES: [&str; {}] = {all:?};",
        variants.join(", "),
        all.len()
    );
    let poses = module.global_variables.iter().find(|(_, global)| global.name.as_deref() == Some(POSES));
    let reads_poses = |index: &usize| poses.is_some_and(|(poses, _)| !info.get_entry_point(*index)[poses].is_empty());
    let pose_readers: Vec<&str> = (0..first.len()).filter(reads_poses).map(|index| first[index]).collect();
    let picture: Vec<&str> = all.iter().copied().filter(|name| name.starts_with(PICTURE_PREFIX)).collect();
    let teams: Vec<&str> = all.iter().copied().filter(|name| !stages.iter().any(|stage| stage == name)).collect();
    let lists = [
        ("ALL", &all),
        ("FOR_TEAMS", &teams),
        ("ON_CHIP", &on_chip),
        ("PICTURE", &picture),
        ("READ_POSES", &pose_readers),
    ];
    for (name, kernels) in lists.map(|(name, kernels)| (name, kernels.as_slice())).into_iter().chain(order.lists()) {
        let items: Vec<String> = kernels.iter().map(|kernel| format!("Self::{}", variant_name(kernel))).collect();
        let _ = writeln!(text, "    pub const {name}: [Self; {}] = [{}];", items.len(), items.join(", "));
    }
    text.push_str("}\n");
}
