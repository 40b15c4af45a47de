//! A processor's features, and what rules ask about them.

/// The names of the features that are on, implied ones included.
#[derive(Clone, Debug, Default)]
pub struct Features(pub Vec<String>);

#[derive(Clone, Copy, Debug)]
pub enum FeatureTest {
    Has(&'static str),
    AtLeast(&'static str, u32),
}

impl Features {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|feature| feature == name)
    }

    /// The highest number among the features named `prefix` and a number, such as 90 for `sm_90a`.
    pub fn level(&self, prefix: &str) -> u32 {
        let number = |name: &String| {
            name.strip_prefix(prefix)?.trim_end_matches(char::is_alphabetic).parse().ok()
        };
        self.0.iter().filter_map(number).max().unwrap_or(0)
    }

    pub(super) fn pass(&self, test: FeatureTest) -> bool {
        match test {
            FeatureTest::Has(name) => self.has(name),
            FeatureTest::AtLeast(prefix, least) => self.level(prefix) >= least,
        }
    }
}
