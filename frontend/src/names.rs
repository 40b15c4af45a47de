//! From a name in `load(...)` or `store(...)` to its variable, and from there to the data.

use atomcc_codegen::DataPath;
use atomcc_pragma::hint_name::{self, Name};

use crate::bridge::{Clang, Edit, Field, Level, Loc, Names, Span, TypeKind, Variable};
use crate::containers::{data_pointers, only_array};

/// A path through several containers multiplies their pointers.
const MAX_WAYS: usize = 64;

/// What is wrong with a name.
pub struct Fault {
    step: usize,
    pub message: String,
    /// The word to write at that step.
    fix: Option<String>,
}

/// An object that a name leads through, with the ways to it from the variable.
struct Cursor<'a> {
    object: Variable<'a>,
    /// Its size, if it is a member.
    size: Option<i64>,
    /// Each has the offsets of the pointers to load, and then that of the object.
    ways: Vec<(Vec<i64>, i64)>,
}

/// Finds where the variable of `name` is declared, and reports a name that takes no hint. Step `n`
/// is written at `place(n)`. The result is nowhere for a member of a dependent base.
pub fn resolve(clang: Clang, names: Names, name: &Name, place: impl Fn(usize) -> Span) -> Loc {
    look_up(clang, names, name).unwrap_or_else(|Fault { step, message, fix }| {
        let fix = fix.as_deref().map(|word| Edit { at: place(step), replacement: word.into() });
        clang.report(Level::Error, place(step).begin, &message, fix.as_slice());
        Loc::NOWHERE
    })
}

/// The ways from the address of `used` to the data of a name, whose variable is `declared` there.
/// There are none if the name does not start at `used`.
pub fn locate(
    clang: Clang,
    used: &Variable,
    name: &Name,
    declared: Loc,
) -> Result<Vec<DataPath>, Fault> {
    let member_step = usize::from(name.starts_at_this());
    let is_named = |variable: &Variable| match declared {
        Loc::NOWHERE => variable.is_member && variable.name.read() == name.steps[member_step].word,
        _ => variable.declared == declared,
    };
    let start = Cursor::at(*used);
    if is_this(used) {
        let member = used.fields().into_iter().find(|field| is_named(&field.is));
        member.map_or(Ok(vec![]), |member| start.enter(member).follow(clang, name, member_step))
    } else if is_named(used) {
        start.follow(clang, name, if used.is_member { member_step } else { 0 })
    } else {
        Ok(vec![])
    }
}

pub fn is_this(used: &Variable) -> bool {
    used.declared == Loc::NOWHERE
}

fn look_up(clang: Clang, names: Names, name: &Name) -> Result<Loc, Fault> {
    let step = usize::from(name.starts_at_this() && names.look_up("this", false).is_none());
    let word = &name.steps[step].word;
    let in_scope = |is_wanted: &dyn Fn(&Variable) -> bool| {
        let mut others = vec![];
        names.for_each(&mut |variable, in_system_header| {
            let other = variable.name.read();
            if !in_system_header && !other.is_empty() && other != *word && is_wanted(variable) {
                others.push(other.into_owned());
            }
        });
        others
    };
    let fits = |variable: &Variable| Cursor::at(*variable).follow(clang, name, step).is_ok();
    match names.look_up(word, step == 1) {
        None if step == 1 => {
            let members = in_scope(&|variable| variable.is_member && fits(variable));
            Err(Fault::among(step, &members, |all| hint_name::unknown_member("*this", word, all)))
        }
        None => Err(Fault::among(step, &in_scope(&fits), |all| hint_name::unknown_name(word, all))),
        Some(variable) => match Cursor::at(variable).follow(clang, name, step) {
            Ok(_) => Ok(variable.declared),
            Err(_) if name.steps.len() == 1 && variable.ty == TypeKind::Other => {
                Err(Fault::among(step, &in_scope(&fits), |all| hint_name::not_a_pointer(word, all)))
            }
            Err(fault) => Err(fault),
        },
    }
}

impl Fault {
    fn new(step: usize, message: String) -> Self {
        Self { step, message, fix: None }
    }

    /// A fault whose message suggests one of some words.
    fn among(
        step: usize,
        words: &[String],
        describe: impl for<'w> FnOnce(&[&'w str]) -> (String, Option<&'w str>),
    ) -> Self {
        let (message, best) = describe(&words.iter().map(String::as_str).collect::<Vec<_>>());
        Self { step, message, fix: best.map(String::from) }
    }
}

impl<'a> Cursor<'a> {
    fn at(variable: Variable<'a>) -> Self {
        Self { object: variable, size: None, ways: vec![(vec![], 0)] }
    }

    /// Goes from step number `done` of a name to its data. A type that is not known yet has none.
    fn follow(mut self, clang: Clang, name: &Name, done: usize) -> Result<Vec<DataPath>, Fault> {
        for (index, step) in name.steps.iter().enumerate().skip(done + 1) {
            let object = || name.up_to(index - 1).to_string();
            let wrong_operator =
                || Fault::new(index, hint_name::wrong_operator(&object(), step.follows_arrow));
            if step.follows_arrow && self.object.ty != TypeKind::Unknown {
                self = self.dereference(clang).ok().flatten().ok_or_else(wrong_operator)?;
            }
            match self.object.ty {
                TypeKind::Class => {}
                TypeKind::Unknown => return Ok(vec![]),
                _ => return Err(wrong_operator()),
            }
            let fields = self.object.fields();
            let Some(member) = fields.iter().find(|field| field.is.name.read() == step.word) else {
                let words = fields.iter().map(|field| field.is.name.read().into_owned());
                let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
                return Err(Fault::among(index, &words, |all| {
                    hint_name::unknown_member(&object(), &step.word, all)
                }));
            };
            self = self.enter(*member);
        }
        self.data(clang, name)
    }

    fn data(self, clang: Clang, name: &Name) -> Result<Vec<DataPath>, Fault> {
        let fault = |message| Fault::new(name.steps.len() - 1, message);
        let (ways, size) = match self.object.ty {
            TypeKind::Unknown => (vec![], None),
            TypeKind::Array => (self.ways, self.size),
            _ => match self.dereference(clang) {
                Ok(Some(data)) => (data.ways, None),
                Ok(None) if hint_name::is_view(&self.object.class.read()) => (vec![], None),
                Ok(None) => match only_array(&self.object) {
                    Some(array) => return self.enter(array).data(clang, name),
                    None => return Err(fault(hint_name::not_a_pointer(&name.to_string(), &[]).0)),
                },
                Err(members) => {
                    return Err(fault(hint_name::several_pointers(&name.to_string(), &members)));
                }
            },
        };
        // An array of unknown size ends its struct.
        let end = |start| size.map(|size| if size == 0 { i64::MAX } else { start + size });
        let path = |(loads, start)| DataPath { loads, array: end(start).map(|end| start..end) };
        Ok(ways.into_iter().map(path).collect())
    }

    fn enter(mut self, member: Field<'a>) -> Self {
        self.ways.iter_mut().for_each(|(_, offset)| *offset += member.offset);
        match member.is_reference {
            true => self.load(&[0], member.is),
            false => Self { object: member.is, size: Some(member.size), ways: self.ways },
        }
    }

    /// What a pointer or a container points to. The error is that of [`data_pointers`].
    fn dereference(&self, clang: Clang) -> Result<Option<Self>, Vec<String>> {
        if self.object.ty == TypeKind::Pointer {
            return Ok(Some(self.load(&[0], self.object.element(clang).is)));
        }
        let pointers = data_pointers(clang, &self.object)?;
        let offsets: Vec<_> = pointers.iter().map(|pointer| pointer.offset).collect();
        Ok(pointers.first().map(|first| self.load(&offsets, first.pointee)))
    }

    /// Moves to an object that the pointers at these offsets point to.
    fn load(&self, offsets: &[i64], object: Variable<'a>) -> Self {
        let ways = self.ways.iter().flat_map(|(loads, start)| {
            offsets.iter().map(move |offset| ([loads, &[start + offset][..]].concat(), 0))
        });
        Self { object, size: None, ways: ways.take(MAX_WAYS).collect() }
    }
}
