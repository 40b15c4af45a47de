//! How much memory a site updates, judged from a sample of its addresses.

pub const LINE: u64 = 64;
/// The size of the blocks that `combine` copies.
const BLOCK: u64 = 512;
/// Addresses that lie further apart are taken to be in different arrays.
const WIDEST_GAP: u64 = 16 << 20;

/// Estimates, which are exact where every update was sampled.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub cells: f64,
    pub lines: f64,
    pub blocks: f64,
    /// The bytes from the first cell of each array to its last.
    pub span: f64,
}

impl Footprint {
    /// `None` without a sample.
    pub fn estimate(mut addresses: Vec<u64>, cell_bytes: u64, updates: f64) -> Option<Self> {
        addresses.sort_unstable();
        let sampled = (addresses.len() as f64 / updates).min(1.0);
        let arrays = || addresses.chunk_by(|one, next| next - one <= WIDEST_GAP);
        let units_in = |size: u64| {
            arrays().map(|it| (it[it.len() - 1] / size - it[0] / size) as f64 + 1.0).sum::<f64>()
        };
        let touched = |size| distinct(&addresses, size, sampled).min(units_in(size));
        let cell = cell_bytes.max(1);
        (!addresses.is_empty()).then(|| Self {
            cells: touched(cell),
            lines: touched(LINE),
            blocks: touched(BLOCK),
            span: units_in(cell) * cell as f64,
        })
    }

    /// One thread's, where several divide it between them.
    pub fn divided(self, threads: f64) -> Self {
        let Self { cells, lines, blocks, span } = self;
        let [cells, lines, blocks, span] =
            [cells, lines, blocks, span].map(|it| (it / threads).max(1.0));
        Self { cells, lines, blocks, span }
    }
}

/// Chao's estimate for sampling without replacement: those that were seen once and twice tell how
/// many were never seen.
fn distinct(sorted: &[u64], size: u64, sampled: f64) -> f64 {
    let (mut seen, mut once, mut twice) = (0.0, 0.0, 0.0);
    for same in sorted.chunk_by(|one, next| one / size == next / size) {
        seen += 1.0;
        once += f64::from(same.len() == 1);
        twice += f64::from(same.len() == 2);
    }
    if once == 0.0 || sampled >= 1.0 {
        return seen;
    }
    seen + once * once / (2.0 * twice + once * sampled / (1.0 - sampled))
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    fn random(below: u64) -> impl Iterator<Item = u64> {
        (0..8192_u64).map(move |it| xxh3_64(&it.to_le_bytes()) % below)
    }

    #[test]
    fn random_cells_are_counted_from_far_fewer_samples() {
        for power in [0, 8, 12, 14, 17, 20, 25] {
            let addresses = random(1 << power).map(|cell| 8 * cell).collect();
            let cells = Footprint::estimate(addresses, 8, 1e9).unwrap().cells;
            let ratio = cells / f64::from(1 << power);
            assert!((0.7..=1.0).contains(&ratio), "2^{power}: {cells}");
        }
    }

    #[test]
    fn cells_that_lie_apart_are_not_their_span() {
        let addresses = random(100_000).map(|cell| 512 * cell).collect();
        let footprint = Footprint::estimate(addresses, 8, 1e9).unwrap();
        assert!((80e3..120e3).contains(&footprint.cells), "{}", footprint.cells);
        assert!(footprint.span > 50e6);
    }

    #[test]
    fn a_sweep_has_as_many_cells_as_updates() {
        let addresses = (0..1000).map(|sample| sample * 100 * 64).collect();
        assert_eq!(Footprint::estimate(addresses, 8, 1e5).unwrap().cells.round(), 1e5);
    }
}
