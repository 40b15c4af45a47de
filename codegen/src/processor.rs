//! A processor: an architecture and the features that LLVM gives it.

/// The names of the features that are on, implied ones included.
#[derive(Clone, Debug, Default)]
pub struct Features(Vec<String>);

impl Features {
    /// The highest number among the features named `prefix` and a number, such as 90 for `sm_90a`.
    pub fn level(&self, prefix: &str) -> u32 {
        let number = |name: &String| {
            name.strip_prefix(prefix)?.trim_end_matches(char::is_alphabetic).parse().ok()
        };
        self.0.iter().filter_map(number).max().unwrap_or(0)
    }
}
