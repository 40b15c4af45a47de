//! Writes a random C++ header, and says what must become of each atomic in it.
//!
//! In the tables, `@` is a block, `OR` an atomic on `p`, and `$` a number that no other use has. It
//! is that atomic's operand, and stands on every line that a diagnostic may name for it.

use std::fmt::Write;

pub struct Program {
    pub header: String,
    /// What the header declares, and the statements that its user runs.
    pub names: Vec<String>,
    pub calls: String,
    pub atomics: Vec<Atomic>,
}

pub struct Atomic {
    pub operand: u32,
    pub expected: Expected,
    /// Its line in the table.
    pub form: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    /// It is written under the restriction.
    Honoured,
    /// It is called from there.
    HonouredOrNamed,
    Native,
    /// In doubt a restriction applies, as to a destructor's call near a restricted block.
    Either,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Plain,
    Blocks,
    OpenMp,
    /// Clang crashes on any coroutine for AMDGPU, so these programs are for x86-64. There the
    /// restriction is `lowering(cas)`.
    Coroutines,
}

/// How an atomic stands to the statement that runs it.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Written,
    Called,
    Implicit,
    /// Written, but run by an implicit constructor, whose call may be in any block of its function.
    Initializer,
}

const OWN_WRAPPERS: &str = "
WRAPPER void own_or(int *p, int bits) {
#pragma clang atomic inherit(on)
  __atomic_fetch_or(p, bits, __ATOMIC_RELAXED);
}
template <class P> WRAPPER void own_forward(P &&p, int bits) {
#pragma clang atomic inherit(on)
  own_or(static_cast<P &&>(p), bits);
}
WRAPPER void shared_helper(int *p, int bits) { __atomic_fetch_or(p, bits, __ATOMIC_RELAXED); }
";

/// A definition at namespace scope, and a statement that runs it.
const ROOTS: &[(&str, &str)] = &[
    ("inline void e$(int *p) @", "e$(p);"),
    ("void e$(int *p) @", "e$(p);"),
    ("template <class T> void e$(T *p) @", "e$(p);"),
    ("template <class T> void e$(T *p) @\ntemplate void e$(int *);", "e$(p);"),
    ("struct e$ { void f(int *p) @ };", "e$().f(p);"),
    (
        "template <class T> struct e$ { void f(T *); };\ntemplate <class T> void e$<T>::f(T *p) @",
        "e$<int>().f(p);",
    ),
    ("template <class T> struct e$ { friend void f(e$, T *p) @ };", "f(e$<int>(), p);"),
    ("inline auto e$ = [](int *p) @;", "e$(p);"),
    ("inline auto e$ = [](auto *p) @;", "e$(p);"),
    ("template <class T> inline auto e$ = [](T *p) @;", "e$<int>(p);"),
    ("struct e$ { void (*f)(int *) = [](int *p) @; };", "e$().f(p);"),
    (
        "inline void e$(int *);\ninline void d$(int *q, void (*f)(int *) = [](int *p) @) { f(q); }\nvoid e$(int *p) { d$(p); }",
        "e$(p);",
    ),
];

const COROUTINE_ROOTS: &[(&str, &str)] = &[
    ("inline Task e$(int *p) { co_await Ready(); @ }", "e$(p);"),
    ("template <class T> Task e$(T *p) % co_await (OR, Ready()); @ }", "e$(p);"),
    ("Task e$(int *p) % @ co_return void(OR); }", "e$(p);"),
];

/// The same, where what a function returns outlives its body. `%` starts the function's block.
const FACTORIES: &[(&str, &str)] = &[
    ("OUT_OF_LINE auto e$() % return [](int *p) @; }", "e$()(p);"),
    ("OUT_OF_LINE auto e$() % return [](auto *p) @; }", "e$()(p);"),
    ("inline auto e$() % return [](auto *p) @; }", "decltype(e$())()(p);"),
    ("OUT_OF_LINE auto e$() % struct L { inline void f(int *p) @ }; return L(); }", "e$().f(p);"),
    ("template <class T> auto e$() % return [](auto *p) @; }", "e$<int>()(p);"),
];

const HOLDERS: &[&str] = &[
    "@",
    "while (next()) @",
    "[](int *p) @(p);",
    "[&] @();",
    "[](auto *p) @(p);",
    "[]<class U$>(U$ *p) -> void @(p);",
    "{ struct L$ { static void f(int *p) @ }; L$::f(p); }",
    "{ struct L$ { L$(int *p) @ } local(p); }",
    "{ struct L$ { struct M { virtual void f(int *p) @ }; }; typename L$::M().f(p); }",
    "{ struct L$ { [[gnu::used]] void f(int *p) @ }; [](auto) {}(0); L$().f(p); }",
    "{ using F$ = decltype([](int *p) @); F$()(p); }",
    "decltype([](auto *p) @)()(p);",
    "[f = [](int *p) @](int *q) { f(q); }(p);",
];

const COROUTINE_HOLDERS: &[&str] = &[
    "[](int *p) -> Task { @ co_return; }(p);",
    "[](auto *p) -> Task % co_await Ready(); @ }(p);",
    "{ struct L$ { Task f(int *p) % @ co_return; } }; L$().f(p); }",
];

const BLOCK_HOLDERS: &[&str] = &["^(int *p) @(p);"];

const OPENMP_HOLDERS: &[&str] = &[
    "\n#pragma omp parallel\n@",
    "\n#pragma omp parallel for\nfor (int i = 0; i < 99; i++) @",
    "\n#pragma omp tile sizes(4)\nfor (int i = 0; i < 99; i++) @",
    "\n#pragma omp unroll partial(2)\nfor (int i = 0; i < 99; i++) @",
];

/// Loops that Clang rebuilds, with a block that `%` starts.
const OPENMP_NESTS: &[&str] = &[
    "\n#pragma omp reverse\nfor (int i = 0; i < 99; i++) % OR; }",
    "\n#pragma omp tile sizes(4, 4)\nfor (int i = 0; i < 99; i++) % for (int j = 0; j < 99; j++) OR; }",
    "\n#pragma omp stripe sizes(4, 4)\nfor (int i = 0; i < 99; i++) % for (int j = 0; j < 99; j++) OR; }",
    "\n#pragma omp interchange\nfor (int i = 0; i < 99; i++) % for (int j = 0; j < 99; j++) OR; }",
    "\n#pragma omp fuse\n% for (int i = 0; i < 99; i++) OR;\nfor (int j = 0; j < 99; j++) next(); }",
    "\n#pragma omp parallel for collapse(2)\nfor (int i = 0; i < 99; i++) % for (int j = 0; j < 99; j++) OR; }",
];

/// A statement with one atomic, and the definition that it needs.
type Leaf = (Reach, &'static str, &'static str);

const LEAVES: &[Leaf] = &[
    (Reach::Written, "OR;", ""),
    (Reach::Initializer, "{ struct L$ { int *p = anywhere(); int old = OR; } local; }", ""),
    (Reach::Written, "{ struct L$ { int old; L$(int *p) : old(OR) {} } local(p); }", ""),
    (Reach::Written, "[old = OR] {}();", ""),
    (Reach::Called, "system_or(p, $);", ""),
    (Reach::Called, "system_forward(p, $);", ""),
    (Reach::Called, "system_forward(p + 1, $);", ""),
    (Reach::Called, "system_lambda(p, $);", ""),
    (Reach::Called, "own_or(p, $);", ""),
    (Reach::Called, "own_forward(p, $);", ""),
    (Reach::Called, "{ Grid grid{p}; Accessor{grid}.set($); }", ""),
    (Reach::Called, "shared_helper(p, $);", ""),
    (Reach::Called, "h$(p);", "inline void h$(int *p) { OR; }"),
    (
        Reach::Called,
        "h$(p);",
        "inline void g$(int *p) { OR; }\ntemplate <class T> void h$(T p) { g$(p); }",
    ),
    (Reach::Called, "h$(p);", "inline auto h$ = [](auto *p) { system_or(p, $); };"),
    (Reach::Implicit, "{ SetOnExit guard{p, $}; }", ""),
    (Reach::Implicit, "{ D$ guard{p}; }", "struct D$ { int *p; inline ~D$() { OR; } };"),
    (Reach::Implicit, "h$();", "inline void h$(int = __atomic_fetch_or(anywhere(), $, 0)) {}"),
    (Reach::Implicit, "{ S$ local; }", "struct S$ { int *p = anywhere(); int old = OR; };"),
];

const OPENMP_LEAVES: &[Leaf] = &[
    (Reach::Written, "\n#pragma omp atomic\n*p |= $;", ""),
    (Reach::Written, "\n#pragma omp parallel if(OR)\nnext();", ""),
    (
        Reach::Written,
        "\n#pragma omp parallel for schedule(dynamic, OR)\nfor (int i = 0; i < 99; i++) next();",
        "",
    ),
    (Reach::Written, "\n#pragma omp parallel for\nfor (int i = 0; i < OR; i++) next();", ""),
    (Reach::Written, "\n#pragma omp tile sizes(4)\nfor (int i = 0; i < OR; i++) next();", ""),
];

/// What is around a point.
#[derive(Clone, Copy, Default)]
struct Scope {
    has_pragma: bool,
    is_restricted: bool,
    is_dependent: bool,
}

struct Writer {
    random: u64,
    dialect: Dialect,
    last_number: u32,
    program: Program,
}

pub fn write(seed: u64, dialect: Dialect) -> Program {
    let (names, calls, atomics) = Default::default();
    let program = Program { header: OWN_WRAPPERS.into(), names, calls, atomics };
    let mut writer = Writer { random: seed, dialect, last_number: 0x1000, program };
    // Some are run from the header, and so from the module's own object file.
    let mut own_calls = String::new();
    for _ in 0..12 {
        let (definition, call) =
            writer.pick(&[ROOTS, FACTORIES, writer.only(Dialect::Coroutines, COROUTINE_ROOTS)]);
        let number = writer.number();
        let text = writer.expand(definition, number, Scope::default(), 3);
        writeln!(writer.program.header, "EXPORT {text}").unwrap();
        writer.program.names.push(numbered("e$", number));
        let calls = if writer.below(3) == 0 { &mut own_calls } else { &mut writer.program.calls };
        writeln!(calls, "{}", numbered(call, number)).unwrap();
    }
    writeln!(writer.program.header, "EXPORT void own(int *p) {{\n{own_calls}}}").unwrap();
    writer.program.names.push("own".into());
    writer.program.calls += "own(p);\n";
    writer.program
}

fn numbered(text: &str, number: u32) -> String {
    text.replace("OR", "__atomic_fetch_or(p, $, __ATOMIC_RELAXED)")
        .replace('$', &format!("{number:#x}"))
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        self.random =
            self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.random >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, tables: &[&[T]]) -> T {
        let all = tables.concat();
        all[self.below(all.len())]
    }

    fn only<T>(&self, dialect: Dialect, table: &'static [T]) -> &'static [T] {
        if self.dialect == dialect { table } else { &[] }
    }

    fn number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    /// Fills in a line of a table. What follows a `%` is in the block that it starts.
    fn expand(&mut self, form: &'static str, number: u32, mut scope: Scope, depth: u32) -> String {
        let mut text = numbered(form, number);
        scope.is_dependent |=
            ["template", "auto *", "<class"].iter().any(|word| form.contains(word));
        if form.contains('%') {
            text = text.replace('%', &self.open(&mut scope));
        }
        if form.contains("OR") {
            self.expect(number, Reach::Written, scope, form);
        }
        if form.contains('@') {
            let mut block = self.open(&mut scope);
            for _ in 0..=self.below(3) {
                block += &(self.statement(scope, depth) + "\n");
            }
            text = text.replace('@', &(block + "}"));
        }
        text
    }

    fn open(&mut self, scope: &mut Scope) -> String {
        let (restriction, promise) = match self.dialect {
            Dialect::Coroutines => ("lowering(cas)", "lowering(auto)"),
            _ => (
                "no_remote_memory(off) no_fine_grained_memory(off)",
                "no_remote_memory(on) no_fine_grained_memory(on)",
            ),
        };
        let (options, reach) = match self.below(10) {
            0..=2 => (restriction, ""),
            3 => (restriction, " reach(calls)"),
            4 => (promise, ""),
            _ => return "{\n".into(),
        };
        *scope = Scope { has_pragma: true, is_restricted: options == restriction, ..*scope };
        format!("{{\n#pragma clang atomic {options}{reach}\n")
    }

    fn statement(&mut self, scope: Scope, depth: u32) -> String {
        let number = self.number();
        if depth == 0 || self.below(2) == 0 {
            return self.leaf(number, scope);
        }
        // Inside a pragma's block, Clang's attribute counts as a pragma.
        if scope.has_pragma && self.dialect != Dialect::Coroutines && self.below(8) == 0 {
            let form = if scope.is_restricted {
                "[[clang::atomic(no_remote_memory, no_fine_grained_memory)]] @"
            } else {
                "[[clang::atomic(remote_memory, fine_grained_memory)]] @"
            };
            return self.expand(
                form,
                number,
                Scope { is_restricted: !scope.is_restricted, ..scope },
                depth - 1,
            );
        }
        let form = self.pick(&[
            HOLDERS,
            self.only(Dialect::Coroutines, COROUTINE_HOLDERS),
            // Clang cannot instantiate a local class in a block literal.
            self.only(Dialect::Blocks, if scope.is_dependent { &[] } else { BLOCK_HOLDERS }),
            self.only(Dialect::OpenMp, OPENMP_HOLDERS),
            self.only(Dialect::OpenMp, OPENMP_NESTS),
        ]);
        self.expand(form, number, scope, depth - 1)
    }

    fn leaf(&mut self, number: u32, scope: Scope) -> String {
        let plain = &[LEAVES[0]; 8];
        let (reach, statement, definition) =
            self.pick(&[plain, LEAVES, self.only(Dialect::OpenMp, OPENMP_LEAVES)]);
        if !definition.is_empty() {
            writeln!(self.program.header, "{}", numbered(definition, number)).unwrap();
        }
        self.expect(
            number,
            reach,
            scope,
            if definition.is_empty() { statement } else { definition },
        );
        numbered(statement, number)
    }

    fn expect(&mut self, operand: u32, reach: Reach, scope: Scope, form: &'static str) {
        let expected = match (scope.is_restricted, reach) {
            (true, Reach::Written | Reach::Initializer) => Expected::Honoured,
            (true, _) => Expected::HonouredOrNamed,
            (false, Reach::Implicit | Reach::Initializer) => Expected::Either,
            (false, _) => Expected::Native,
        };
        self.program.atomics.push(Atomic { operand, expected, form });
    }
}
