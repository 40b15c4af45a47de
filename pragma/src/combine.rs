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

    /// The value in an inner block or a callee that says `inner`.
    #[must_use]
    pub fn overridden_by(self, inner: Self) -> Self {
        match (self, inner) {
            (Self::Reduction(outer), Self::Reduction(own)) => Self::Reduction(Cover {
                source_loop: own.source_loop.or(outer.source_loop),
                callers: outer.callers || own.callers,
            }),
            // `reduction` promises all that `on` does, but not the other way round.
            (_, Self::On(_)) => inner.in_loop(|| self.cover().source_loop),
            _ => inner,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outer_loop_stays_covered_only_if_its_promise_is_as_strong() {
        let (none, outer) = (Cover::default(), Cover { source_loop: Some(1), callers: false });
        let (on, reduction) = (Combine::On, Combine::Reduction);
        assert_eq!(on(outer).overridden_by(on(none)), on(outer));
        assert_eq!(reduction(outer).overridden_by(on(none)), on(outer));
        assert_eq!(reduction(outer).overridden_by(reduction(none)), reduction(outer));
        assert_eq!(on(outer).overridden_by(reduction(none)), reduction(none));
        let own = Cover { source_loop: Some(2), callers: false };
        assert_eq!(reduction(outer).overridden_by(reduction(own)), reduction(own));
        assert_eq!(reduction(outer).overridden_by(Combine::Off), Combine::Off);
    }
}
