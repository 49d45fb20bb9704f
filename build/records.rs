//! Records: WGSL structs that live in a buffer, packed word by word into rows of 16 bytes.
//!
//! A line `//: SPACE [GROUP [COUNT]]` above a struct makes it one. The records of a group follow each other, and all
//! take the group's first row as their address. `//: SPACE = Other` shares the rows of `Other`, for data that are never
//! live at the same time. Each record gets `NAME_AT`, `NAME_SIZE` and accessors, and each group `GROUP_ROWS`.

use std::collections::BTreeMap;
use std::fmt::Write;

use naga::{Handle, Module, ScalarKind, Type, TypeInner};

/// How a space is reached: the accessor's prefix, the type of its address, and the row function that it calls.
struct Accessor {
    prefix: &'static str,
    address: &'static str,
    row: &'static str,
    writes: bool,
}

fn accessors(space: &str) -> Vec<Accessor> {
    let reader = |prefix, address, row| Accessor { prefix, address, row, writes: false };
    let writer = |prefix, address, row| Accessor { prefix, address, row, writes: true };
    match space {
        "table" => vec![reader("read", "i32", "table_row"), reader("fetch", "u32", "gather_table_row")],
        "state" => vec![reader("load", "u32", "state_row"), writer("store", "u32", "set_state_row")],
        "scratch" => vec![reader("get", "i32", "scratch_row"), writer("set", "i32", "set_scratch_row")],
        "contacts" => vec![
            reader("get", "i32", "contact_row"),
            writer("set", "i32", "set_contact_row"),
            writer("put", "u32", "scatter_contact_row"),
        ],
        "poses" => vec![reader("fetch", "u32", "pose_row")],
        "results" => vec![writer("report", "u32", "set_result_row")],
        _ => panic!("unknown record space `{space}`"),
    }
}

/// One word of a record: the path that selects it, such as `.rotation.x`.
pub struct Word {
    pub path: String,
    pub kind: ScalarKind,
}

pub struct Record {
    pub name: String,
    pub space: String,
    pub group: String,
    pub first_row: usize,
    pub words: Vec<Word>,
}

impl Record {
    pub fn rows(&self) -> usize {
        self.words.len().div_ceil(4)
    }
}

pub struct Records {
    pub list: Vec<Record>,
    group_rows: BTreeMap<String, usize>,
}

impl Records {
    pub fn read(source: &str, module: &Module) -> Self {
        let mut records = Self { list: Vec::new(), group_rows: BTreeMap::new() };
        for (line, next) in source.lines().zip(source.lines().skip(1)) {
            let Some(directive) = line.strip_prefix("//: ") else { continue };
            let name = next.split_whitespace().nth(1).expect("a struct follows each record line");
            let (ty, _) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect("it is a struct");
            records.place(name, &directive.split_whitespace().collect::<Vec<_>>(), words(module, ty, ""));
        }
        records
    }

    fn place(&mut self, name: &str, directive: &[&str], words: Vec<Word>) {
        let space = directive[0].to_owned();
        let mut record = Record { name: name.to_owned(), space, group: snake_case(name), first_row: 0, words };
        if let [_, "=", other] = directive {
            let shared = self.list.iter().find(|r| r.name == *other).expect("the shared record comes first");
            assert!(record.rows() <= shared.rows(), "{name} is larger than {other}");
            (record.group, record.first_row) = (shared.group.clone(), shared.first_row);
        } else {
            if let [_, group, ..] = directive {
                record.group = (*group).to_owned();
            }
            let rows = self.group_rows.entry(record.group.clone()).or_default();
            record.first_row = *rows;
            *rows += record.rows() * directive.get(2).map_or(1, |count| count.parse().expect("a count"));
        }
        self.list.push(record);
    }

    /// The constants and accessors of every record.
    pub fn wgsl(&self) -> String {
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
                    write_writer(&mut text, record, &accessor);
                } else if accessor.address == "i32" || !has_uniform_words {
                    write_reader(&mut text, record, &accessor);
                }
            }
        }
        text
    }
}

fn write_reader(text: &mut String, record: &Record, accessor: &Accessor) {
    let (Accessor { prefix, address, row, .. }, name) = (accessor, &record.name);
    let _ = writeln!(text, "fn {prefix}_{}(at: {address}) -> {name} {{\n    var value: {name};", snake_case(name));
    for (index, words) in record.words.chunks(4).enumerate() {
        let at = format!("at + {}", record.first_row + index);
        let _ = writeln!(text, "    let row{index} = {row}({at});");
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

fn write_writer(text: &mut String, record: &Record, accessor: &Accessor) {
    let (Accessor { prefix, address, row, .. }, name) = (accessor, &record.name);
    let _ = writeln!(text, "fn {prefix}_{}(at: {address}, value: {name}) {{", snake_case(name));
    for (index, words) in record.words.chunks(4).enumerate() {
        let part = |k: usize| words.get(k).map_or("0u".to_owned(), |word| format!("bitcast<u32>(value{})", word.path));
        let parts = [0, 1, 2, 3].map(part).join(", ");
        let _ = writeln!(text, "    {row}(at + {}, vec4u({parts}));", record.first_row + index);
    }
    text.push_str("}\n");
}

/// The scalars of a type, in order.
pub fn words(module: &Module, ty: Handle<Type>, path: &str) -> Vec<Word> {
    let vector = |path: String, size: usize, kind: ScalarKind| {
        "xyzw".chars().take(size).map(move |part| Word { path: format!("{path}.{part}"), kind })
    };
    match &module.types[ty].inner {
        TypeInner::Scalar(scalar) => vec![Word { path: path.to_owned(), kind: scalar.kind }],
        TypeInner::Vector { size, scalar } => vector(path.to_owned(), *size as usize, scalar.kind).collect(),
        TypeInner::Matrix { columns, rows, scalar } => {
            (0..*columns as usize).flat_map(|c| vector(format!("{path}[{c}]"), *rows as usize, scalar.kind)).collect()
        }
        TypeInner::Struct { members, .. } => members
            .iter()
            .flat_map(|member| words(module, member.ty, &format!("{path}.{}", member.name.as_deref().unwrap_or(""))))
            .collect(),
        other => panic!("{other:?} cannot be split into words"),
    }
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
