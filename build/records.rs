//! Records: WGSL structs that live in a buffer, packed word by word into rows of 16 bytes.
//!
//! A line `//: SPACE [GROUP [COUNT]]` above a struct makes it one. The records of a group follow each other, and all
//! take the group's first row as their address. `//: SPACE = Other [COUNT]` shares the rows of `Other`, for data that
//! are never live at the same time; with a count, it may run on into the records that follow `Other`. Each record gets
//! `NAME_AT`, `NAME_SIZE` and accessors, and each group `GROUP_ROWS`.
//!
//! If the layout has a function `scaled_name`, the readers of `Name` pass their result through it, and `unscaled`
//! readers do not. See `shaders/layout/scaling.wgsl`.
//!
//! The line of a scratch record may end with words that tell `build/scratch` where and when it is used:
//!
//! - `root`: only at the root body;
//! - `joints`: never at the root body;
//! - `between_substeps`: the kernels that start a substep read it only if one went before, and not in a retry;
//! - `shared`: in the solver, other bodies use it too. An alias is shared if the record whose rows it takes is.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use naga::{Handle, Module, ScalarKind, Type, TypeInner};

use crate::source::{Result, Source};

/// The space whose records last for one step and may share rows.
pub const SCRATCH: &str = "scratch";

/// How a space is reached: the accessor's prefix, the type of its address, and the row function that it calls.
struct Accessor {
    prefix: &'static str,
    address: &'static str,
    row: &'static str,
    writes: bool,
}

/// Empty if there is no such space.
fn accessors(space: &str) -> Vec<Accessor> {
    let reader = |prefix, address, row| Accessor { prefix, address, row, writes: false };
    let writer = |prefix, address, row| Accessor { prefix, address, row, writes: true };
    match space {
        "table" => vec![reader("read", "i32", "table_row"), reader("fetch", "u32", "gather_table_row")],
        "state" => vec![reader("load", "u32", "state_row"), writer("store", "u32", "set_state_row")],
        SCRATCH => vec![reader("get", "i32", "scratch_row"), writer("set", "i32", "set_scratch_row")],
        "contacts" => vec![
            reader("get", "i32", "contact_row"),
            writer("set", "i32", "set_contact_row"),
            writer("put", "u32", "scatter_contact_row"),
        ],
        "atomics" => vec![reader("load", "u32", "atomic_row"), writer("store", "u32", "set_atomic_row")],
        "poses" => vec![reader("fetch", "u32", "pose_row")],
        "results" => vec![writer("report", "u32", "set_result_row")],
        _ => Vec::new(),
    }
}

/// Given a record and a row of its group, the variable that holds the row, unless it is in the space's buffer.
pub type Variable<'a> = dyn Fn(&Record, usize) -> Option<String> + 'a;

/// One word of a record: the path that selects it, such as `.rotation.x`.
pub struct Word {
    pub path: String,
    pub kind: ScalarKind,
}

/// Some of a ragdoll's bodies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bodies {
    All,
    Root,
    /// All but the root.
    Joints,
}

impl Bodies {
    pub fn includes(self, other: Self) -> bool {
        self == Self::All || self == other
    }
}

pub struct Record {
    pub name: String,
    pub space: String,
    pub group: String,
    pub first_row: usize,
    pub words: Vec<Word>,
    /// How many of it follow each other.
    pub count: usize,
    pub bodies: Bodies,
    pub between_substeps: bool,
    pub is_shared: bool,
}

impl Record {
    pub fn rows(&self) -> usize {
        self.words.len().div_ceil(4)
    }

    fn end_row(&self) -> usize {
        self.first_row + self.rows() * self.count
    }

    pub fn row_range(&self) -> Range<usize> {
        self.first_row..self.end_row()
    }

    /// Whether `other` is a different record with some of the same rows.
    pub fn overlaps(&self, other: &Self) -> bool {
        let meets = self.first_row < other.end_row() && other.first_row < self.end_row();
        meets && self.group == other.group && self.name != other.name
    }

    /// The name of each accessor, and whether it writes.
    pub fn accessor_names(&self) -> impl Iterator<Item = (String, bool)> {
        let named = |accessor: Accessor| (format!("{}_{}", accessor.prefix, snake_case(&self.name)), accessor.writes);
        accessors(&self.space).into_iter().map(named)
    }
}

pub struct Records {
    pub list: Vec<Record>,
    group_rows: BTreeMap<String, usize>,
    /// The records that have a function to scale them, in snake case.
    scaled: Vec<String>,
}

impl Records {
    pub fn read(source: &Source) -> Result<Self> {
        let (module, _) = source.parse()?;
        let scaled = source.function_names().filter_map(|name| name.strip_prefix("scaled_")).map(Into::into).collect();
        let mut records = Self { list: Vec::new(), group_rows: BTreeMap::new(), scaled };
        let mut starts = Vec::new();
        for ((start, line), (_, next)) in source.lines().zip(source.lines().skip(1)) {
            let Some(directive) = line.strip_prefix("//: ") else { continue };
            records.add(&module, directive, next).map_err(|message| source.error_at(start, &message))?;
            starts.push(start);
        }
        // Only now are the groups complete.
        for (record, start) in records.list.iter().zip(starts) {
            if record.end_row() > records.group_rows[&record.group] {
                let message = format!("`{}` runs past the end of the group `{}`", record.name, record.group);
                return Err(source.error_at(start, &message));
            }
        }
        Ok(records)
    }

    /// `declaration` is the line after the directive.
    fn add(&mut self, module: &Module, directive: &str, declaration: &str) -> Result<()> {
        let name = declaration.strip_prefix("struct ").and_then(|rest| rest.split([' ', '{']).next());
        let found = name.zip(module.types.iter().find(|(_, ty)| ty.name.as_deref() == name));
        let (name, (ty, _)) = found.ok_or("a struct must follow a record line")?;
        let mut parts: Vec<&str> = directive.split_whitespace().collect();
        let space = if parts.is_empty() { "" } else { parts.remove(0) };
        if accessors(space).is_empty() {
            return Err(format!("there is no record space `{space}`"));
        }
        let mut ends_with = |word: &str| space == SCRATCH && parts.pop_if(|last| *last == word).is_some();
        let between_substeps = ends_with("between_substeps");
        let is_shared = ends_with("shared");
        let choices = [("root", Bodies::Root), ("joints", Bodies::Joints)];
        let bodies = choices.into_iter().find(|(word, _)| ends_with(word)).map_or(Bodies::All, |(_, bodies)| bodies);
        let (placement, rest) = parts.split_at(parts.len().min(if parts.first() == Some(&"=") { 2 } else { 1 }));
        let count = match rest {
            [] => 1,
            [count] if let Ok(count @ 1..) = count.parse() => count,
            _ => return Err(format!("`{}` is not a count", rest.join(" "))),
        };
        let words = words(module, ty, "").map_err(|what| format!("a record cannot hold {what}"))?;
        let (group, name, space) = (snake_case(name), name.to_owned(), space.to_owned());
        let record = Record { name, space, group, first_row: 0, words, count, bodies, between_substeps, is_shared };
        self.place(record, placement)
    }

    fn place(&mut self, mut record: Record, placement: &[&str]) -> Result<()> {
        if let ["=", other @ ..] = placement {
            let other = other.concat();
            let shared = self.list.iter().find(|shared| shared.name == other && shared.space == record.space);
            let shared = shared.ok_or(format!("no {} record `{other}` comes before this", record.space))?;
            if record.rows() > shared.rows() {
                return Err(format!("`{}` is larger than `{other}`", record.name));
            }
            (record.group, record.first_row) = (shared.group.clone(), shared.first_row);
            record.is_shared = shared.is_shared;
        } else {
            if let [group] = placement {
                record.group = (*group).to_owned();
            }
            let rows = self.group_rows.entry(record.group.clone()).or_default();
            record.first_row = *rows;
            *rows = record.end_row();
        }
        self.list.push(record);
        Ok(())
    }

    pub fn rows_of(&self, group: &str) -> usize {
        self.group_rows.get(group).copied().unwrap_or(0)
    }

    /// The constants and accessors of every record.
    pub fn wgsl(&self, variable: &Variable) -> String {
        let mut text = String::new();
        for (group, rows) in &self.group_rows {
            let _ = writeln!(text, "const {}_ROWS: i32 = {rows};", group.to_uppercase());
        }
        for record in &self.list {
            let name = snake_case(&record.name).to_uppercase();
            let _ = writeln!(text, "const {name}_AT: i32 = {};", record.first_row);
            let _ = writeln!(text, "const {name}_SIZE: i32 = {};", record.rows());
            let has_uniform_words = record.words.iter().any(|word| word.kind == ScalarKind::Sint);
            for accessor in accessors(&record.space) {
                if accessor.writes {
                    write_writer(&mut text, record, &accessor, variable);
                } else if accessor.address == "i32" || !has_uniform_words {
                    let is_scaled = self.scaled.contains(&snake_case(&record.name));
                    write_reader(&mut text, record, &accessor, variable, is_scaled);
                }
            }
        }
        text
    }
}

fn write_reader(text: &mut String, record: &Record, accessor: &Accessor, variable: &Variable, is_scaled: bool) {
    let (Accessor { prefix, address, row, .. }, name) = (accessor, &record.name);
    let mut snake = snake_case(name);
    if is_scaled {
        let _ = writeln!(text, "fn {prefix}_{snake}(at: {address}) -> {name} {{");
        let _ = writeln!(text, "    return scaled_{snake}({prefix}_unscaled_{snake}(at), own_proportions());\n}}");
        snake.insert_str(0, "unscaled_");
    }
    let _ = writeln!(text, "fn {prefix}_{snake}(at: {address}) -> {name} {{\n    var value: {name};");
    for (index, words) in record.words.chunks(4).enumerate() {
        let at = format!("at + {}", record.first_row + index);
        let source = variable(record, record.first_row + index).unwrap_or(format!("{row}({at})"));
        let _ = writeln!(text, "    let row{index} = {source};");
        for (word, part) in words.iter().zip("xyzw".chars()) {
            let value = match word.kind {
                ScalarKind::Float => format!("bitcast<f32>(row{index}.{part})"),
                ScalarKind::Sint => format!("table_indices({at}).{part}"),
                _ => format!("row{index}.{part}"),
            };
            let _ = writeln!(text, "    value{} = {value};", word.path);
        }
    }
    text.push_str("    return value;\n}\n");
}

fn write_writer(text: &mut String, record: &Record, accessor: &Accessor, variable: &Variable) {
    let (Accessor { prefix, address, row, .. }, name) = (accessor, &record.name);
    let _ = writeln!(text, "fn {prefix}_{}(at: {address}, value: {name}) {{", snake_case(name));
    for (index, words) in record.words.chunks(4).enumerate() {
        let part = |k: usize| words.get(k).map_or("0u".to_owned(), |word| format!("bitcast<u32>(value{})", word.path));
        let parts = [0, 1, 2, 3].map(part).join(", ");
        let _ = match variable(record, record.first_row + index) {
            Some(variable) => writeln!(text, "    {variable} = vec4u({parts});"),
            None => writeln!(text, "    {row}(at + {}, vec4u({parts}));", record.first_row + index),
        };
    }
    text.push_str("}\n");
}

/// The scalars of a type, in order. The error names the kind of type that has none.
pub fn words(module: &Module, ty: Handle<Type>, path: &str) -> Result<Vec<Word>> {
    let vector = |path: String, size: usize, kind: ScalarKind| {
        "xyzw".chars().take(size).map(move |part| Word { path: format!("{path}.{part}"), kind })
    };
    Ok(match &module.types[ty].inner {
        TypeInner::Scalar(scalar) => vec![Word { path: path.to_owned(), kind: scalar.kind }],
        TypeInner::Vector { size, scalar } => vector(path.to_owned(), *size as usize, scalar.kind).collect(),
        TypeInner::Matrix { columns, rows, scalar } => {
            (0..*columns as usize).flat_map(|c| vector(format!("{path}[{c}]"), *rows as usize, scalar.kind)).collect()
        }
        TypeInner::Struct { members, .. } => {
            let mut all = Vec::new();
            for member in members {
                all.extend(words(module, member.ty, &format!("{path}.{}", member.name.as_deref().unwrap_or("")))?);
            }
            all
        }
        TypeInner::Array { .. } => return Err("an array".to_owned()),
        TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. } => return Err("a pointer".to_owned()),
        other => return Err(format!("{other:?}")),
    })
}

pub fn snake_case(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !text.is_empty() {
            text.push('_');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}
