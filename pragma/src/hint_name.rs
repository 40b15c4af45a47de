//! The names in `load(...)` and `store(...)`, and the messages about them.

use std::fmt;

use crate::cursor::is_word;
use crate::wording::{nearest, one_of, suggestion};

/// A variable, and a path of members from it: `p`, `a.p` or `this->grid`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    /// The variable comes first. Step `n` is the name's token `2 * n`.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub word: String,
    pub follows_arrow: bool,
}

impl Name {
    /// `None` unless all the tokens make one name.
    pub fn parse(tokens: &[&str]) -> Option<Self> {
        Self::at_start(tokens).filter(|name| 2 * name.steps.len() - 1 == tokens.len())
    }

    /// The first name in an expression.
    pub fn first_in(tokens: &[&str]) -> Option<Self> {
        let mut names = (0..tokens.len()).filter_map(|start| Self::at_start(&tokens[start..]));
        names.find(|name| name.steps.len() > 1 || name.steps[0].word != "this")
    }

    fn at_start(tokens: &[&str]) -> Option<Self> {
        let (variable, rest) = tokens.split_first().filter(|(first, _)| is_word(first))?;
        let members = rest.chunks(2).map_while(|pair| match *pair {
            [operator @ ("." | "->"), word] if is_word(word) => Some((word, operator == "->")),
            _ => None,
        });
        let steps = [(*variable, false)].into_iter().chain(members);
        let steps = steps.map(|(word, follows_arrow)| Step { word: word.into(), follows_arrow });
        Some(Self { steps: steps.collect() })
    }

    /// Whether it starts with `this->`. In C, that may be any variable.
    pub fn starts_at_this(&self) -> bool {
        matches!(&self.steps[..], [first, second, ..] if first.word == "this" && second.follows_arrow)
    }

    /// The name that ends with step number `last`.
    #[must_use]
    pub fn up_to(&self, last: usize) -> Self {
        Self { steps: self.steps[..=last].to_vec() }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.steps.iter().enumerate().try_for_each(|(index, step)| match step.follows_arrow {
            _ if index == 0 => f.write_str(&step.word),
            true => write!(f, "->{}", step.word),
            false => write!(f, ".{}", step.word),
        })
    }
}

/// Whether a class is a view: a handle on memory that it does not own, such as `std::span`.
pub fn is_view(class: &str) -> bool {
    let mut words = String::new();
    let mut previous = '_';
    for letter in class.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            words.push('_');
        }
        words.push(letter.to_ascii_lowercase());
        previous = letter;
    }
    let is_handle = |word| matches!(word, "span" | "mdspan" | "view" | "iterator" | "iter");
    words.contains("atomic_ref")
        || words.split(|letter: char| !letter.is_alphabetic()).any(is_handle)
}

/// The message for a name that nothing in scope has, and the name to write instead.
pub fn unknown_name<'a>(name: &str, in_scope: &[&'a str]) -> (String, Option<&'a str>) {
    let best = nearest(name, in_scope);
    let advice = alternatives(name, in_scope);
    (format!("use of undeclared identifier '{name}' in '#pragma clang cache_hint'{advice}"), best)
}

/// The message for a name that cannot take a hint, and the name to write instead.
pub fn not_a_pointer<'a>(name: &str, in_scope: &[&'a str]) -> (String, Option<&'a str>) {
    let best = nearest(name, in_scope);
    let advice = best
        .map_or("name the pointer that the block accesses memory through".into(), |best| {
            format!("did you mean '{best}'?")
        });
    (format!("'{name}' is not a pointer, an array or a container; {advice}"), best)
}

/// The message for a member that `object` lacks, and the member to write instead.
pub fn unknown_member<'a>(
    object: &str,
    name: &str,
    members: &[&'a str],
) -> (String, Option<&'a str>) {
    let advice = alternatives(name, members);
    (format!("no data member named '{name}' in '{object}'{advice}"), nearest(name, members))
}

/// The message for a `.` or a `->` after what it does not apply to.
pub fn wrong_operator(object: &str, is_arrow: bool) -> String {
    match is_arrow {
        true => format!("'->' needs a pointer to a struct or a class, and '{object}' is none"),
        false => format!("'.' needs a struct or a class, and '{object}' is none"),
    }
}

/// The message for an object that has several data pointers. `members` lead to them.
pub fn several_pointers(object: &str, members: &[String]) -> String {
    let paths: Vec<_> = members.iter().take(4).map(|member| format!("{object}.{member}")).collect();
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    let advice = match paths[..] {
        [] => "name a pointer to the data instead".into(),
        _ => format!("name one, such as {}", one_of(&paths)),
    };
    format!("'{object}' holds more than one data pointer; {advice}")
}

fn alternatives(name: &str, candidates: &[&str]) -> String {
    match nearest(name, candidates) {
        None if candidates.is_empty() || candidates.len() > 6 => String::new(),
        _ => format!("; {}", suggestion(name, candidates)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn views_are_known_by_their_words() {
        for class in ["span", "__atomic_ref_base", "AtomicRef", "ViewMapping", "basic_string_view"]
        {
            assert!(is_view(class), "{class}");
        }
        for class in ["__shared_count", "Preview", "vector", "Spanner"] {
            assert!(!is_view(class), "{class}");
        }
    }
}
