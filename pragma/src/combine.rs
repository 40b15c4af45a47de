//! The values of `combine`, each with the loops that it covers at some point of the source.

/// The value of the `combine` option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Combine {
    Off,
    On(Cover),
    Reduction(Cover),
}

/// The loops that an update may be gathered over. By default there are none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cover {
    /// The number of the outermost covered loop around this point.
    pub source_loop: Option<u32>,
    /// The point is in a lambda or functor under `reduction`, so the loops that call it count too.
    pub callers: bool,
}

impl Combine {
    pub(crate) const WORDS: &[&str] = &["on", "reduction", "off"];

    pub(crate) fn named(word: &str) -> Option<Self> {
        match word {
            "on" => Some(Self::On(Cover::default())),
            "reduction" => Some(Self::Reduction(Cover::default())),
            "off" => Some(Self::Off),
            _ => None,
        }
    }

    pub fn is_reduction(self) -> bool {
        matches!(self, Self::Reduction(_))
    }

    pub fn cover(self) -> Cover {
        match self {
            Self::Off => Cover::default(),
            Self::On(cover) | Self::Reduction(cover) => cover,
        }
    }

    /// The same value, over other loops.
    #[must_use]
    pub fn covering(self, cover: Cover) -> Self {
        match self {
            Self::Off => Self::Off,
            Self::On(_) => Self::On(Cover { callers: false, ..cover }),
            Self::Reduction(_) => Self::Reduction(cover),
        }
    }

    /// Whether it would cover a loop that started here.
    pub fn wants_loop(self) -> bool {
        self != Self::Off && self.cover().source_loop.is_none()
    }

    /// The same inside a loop, which it covers unless it covers an outer one.
    #[must_use]
    pub fn in_loop(self, number: impl FnOnce() -> Option<u32>) -> Self {
        if !self.wants_loop() {
            return self;
        }
        self.covering(Cover { source_loop: number(), ..self.cover() })
    }

    /// The value in an inner block or a callee that says `inner`. A new promise is for its own loops:
    /// the code after its block may well read the results.
    #[must_use]
    pub fn overridden_by(self, inner: Self) -> Self {
        match (self, inner) {
            // A lambda's promise is for the loops that call it, too.
            (Self::Reduction(outer), Self::Reduction(own)) if own.callers => {
                Self::Reduction(Cover { source_loop: own.source_loop.or(outer.source_loop), ..own })
            }
            // Programs rely on `on` inside `on` to go on with the outer loop.
            (Self::On(outer), Self::On(_)) => inner.in_loop(|| outer.source_loop),
            _ => inner,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outer_loop_stays_covered_only_for_on_inside_on_and_for_a_lambda() {
        let (none, outer) = (Cover::default(), Cover { source_loop: Some(1), callers: false });
        let (on, reduction) = (Combine::On, Combine::Reduction);
        assert_eq!(on(outer).overridden_by(on(none)), on(outer));
        assert_eq!(reduction(outer).overridden_by(on(none)), on(none));
        assert_eq!(reduction(outer).overridden_by(reduction(none)), reduction(none));
        let (lambda, both) = (Cover { callers: true, ..none }, Cover { callers: true, ..outer });
        assert_eq!(reduction(outer).overridden_by(reduction(lambda)), reduction(both));
        assert_eq!(on(outer).overridden_by(reduction(none)), reduction(none));
        let own = Cover { source_loop: Some(2), callers: false };
        assert_eq!(reduction(outer).overridden_by(reduction(own)), reduction(own));
        assert_eq!(reduction(outer).overridden_by(Combine::Off), Combine::Off);
    }
}
