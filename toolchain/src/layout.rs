//! Turns a shim's `Layout.def` into compile-time assertions for both C++ and Rust.
//!
//! The file describes the types that the two share, in bytes, on a 64-bit host:
//!
//! ```text
//! STRUCT(Span, 8, 4)          // size, alignment
//! FIELD(Span, Begin, 0, 4)    // offset, size
//! FIELD(Span, End, 4, 4)
//! ENUM(Level, 1)              // size
//! VALUE(Level, Note, 0)
//! ```
//!
//! Names are spelled as in C++. In Rust they are the same, except that fields are in snake case.
//! Every field or value must be listed, but a type with none is opaque, as a newtype needs.

/// The source code of the assertions.
#[derive(Debug, Default)]
pub struct Assertions {
    pub cpp: String,
    pub rust: String,
}

struct Type<'a> {
    name: &'a str,
    is_enum: bool,
    members: Vec<&'a str>,
}

const RUST_PRELUDE: &str =
    "const fn field_size<T, F>(_: fn(&T) -> &F) -> usize { size_of::<F>() }\n";

/// The assertions for `description`, or its first bad line.
pub fn assertions(description: &str) -> Result<Assertions, String> {
    let mut out = Assertions::default();
    let mut types = vec![];
    for (line, number) in description.lines().zip(1..) {
        let line = line.split("//").next().unwrap_or_default().trim();
        if !line.is_empty() {
            out.add_line(line, &mut types).map_err(|reason| format!("{number}: {reason}"))?;
        }
    }
    for ty in types.iter().filter(|ty| !ty.members.is_empty()) {
        out.forbid_other_members(ty);
    }
    Ok(Assertions {
        cpp: format!(
            "#include <cstddef>\n#pragma GCC diagnostic error \"-Wswitch\"\n\
             namespace atomcc {{\n{}}}\n",
            out.cpp
        ),
        rust: format!("#[allow(unused)]\nconst _: () = {{\n{RUST_PRELUDE}{}}};\n", out.rust),
    })
}

impl Assertions {
    fn add_line<'a>(&mut self, line: &'a str, types: &mut Vec<Type<'a>>) -> Result<(), String> {
        let (keyword, arguments) =
            line.strip_suffix(')').and_then(|call| call.split_once('(')).unwrap_or_default();
        let arguments: Vec<_> = arguments.split(',').map(str::trim).collect();
        let mut assert = |cpp: String, rust: String, expected: &str| {
            let message = format!("\"differs from Layout.def: {line}\"");
            self.cpp += &format!("static_assert({cpp} == {expected}, {message});\n");
            self.rust += &format!("assert!({rust} == {expected}, {message});\n");
        };
        match (keyword, &arguments[..]) {
            ("STRUCT", &[name, size, align]) => {
                types.push(Type { name, is_enum: false, members: vec![] });
                assert(format!("sizeof({name})"), format!("size_of::<{name}>()"), size);
                assert(format!("alignof({name})"), format!("align_of::<{name}>()"), align);
            }
            ("FIELD", &[name, field, offset, size]) => {
                add_member(types, name, field)?;
                let snake = snake_case(field);
                let rust_offset = format!("std::mem::offset_of!({name}, {snake})");
                assert(format!("offsetof({name}, {field})"), rust_offset, offset);
                let rust_size = format!("field_size::<{name}, _>(|value| &value.{snake})");
                assert(format!("sizeof({name}::{field})"), rust_size, size);
            }
            ("ENUM", &[name, size]) => {
                types.push(Type { name, is_enum: true, members: vec![] });
                assert(format!("sizeof({name})"), format!("size_of::<{name}>()"), size);
            }
            ("VALUE", &[name, variant, value]) => {
                add_member(types, name, variant)?;
                let path = format!("{name}::{variant}");
                assert(format!("(long long){path}"), format!("{path} as i64"), value);
            }
            _ => {
                return Err("expected STRUCT(name, size, alignment), FIELD(struct, name, offset, \
                            size), ENUM(name, size) or VALUE(enum, name, value)"
                    .into());
            }
        }
        Ok(())
    }

    /// Matches exhaustively: no size tells of a new variant, or of a new field that fills padding.
    fn forbid_other_members(&mut self, Type { name, is_enum, members }: &Type) {
        let list = |spell: &dyn Fn(&str) -> String, separator| {
            members.iter().map(|member| spell(member)).collect::<Vec<_>>().join(separator)
        };
        let (cpp, pattern) = if *is_enum {
            let cases = list(&|variant| format!("case {name}::{variant}:"), " ");
            let variants = list(&|variant| format!("{name}::{variant}"), " | ");
            (format!("switch (Value) {{ {cases} break; }}"), format!("({variants})"))
        } else {
            let fields = list(&|field| format!("{}: _", snake_case(field)), ", ");
            let bindings = list(&|field| format!("Its{field}"), ", ");
            let cpp = format!("[[maybe_unused]] auto &[{bindings}] = Value;");
            (cpp, format!("{name} {{ {fields} }}"))
        };
        self.cpp += &format!(
            "[[maybe_unused]] static void isAllInLayoutDef(const {name} &Value) {{ {cpp} }}\n"
        );
        self.rust += &format!("let _ = |value: &{name}| {{ let {pattern} = value; }};\n");
    }
}

fn add_member<'a>(types: &mut [Type<'a>], name: &str, member: &'a str) -> Result<(), String> {
    let ty = types.last_mut().filter(|ty| ty.name == name);
    ty.ok_or_else(|| format!("{member} does not follow its type, {name}"))?.members.push(member);
    Ok(())
}

/// An acronym is one word: `PrintsIRNow` becomes `prints_ir_now`.
fn snake_case(name: &str) -> String {
    let letters: Vec<_> = name.chars().collect();
    let mut snake = String::new();
    for (i, letter) in letters.iter().enumerate() {
        let ends_acronym = letters.get(i + 1).is_some_and(|next| next.is_lowercase());
        if i > 0 && letter.is_uppercase() && (!letters[i - 1].is_uppercase() || ends_acronym) {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
