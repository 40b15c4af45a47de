//! Why the lanes of a warp do not join their updates.

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoWarp {
    #[error("only under 'combine(reduction)' do the lanes of a warp then make one update")]
    NeedsReduction,
    #[error("ptxas already makes one update for the warp, whose lanes share the address")]
    AssemblerMerges,
    #[error(
        "the backend already makes one update for the wavefront, whose lanes share the address"
    )]
    BackendMerges,
    #[error("this GPU cannot find the lanes that share an address")]
    Processor,
    #[error("this memory and scope have no combined form for a warp")]
    Memory,
    #[error("shared memory settles its lanes' conflicts as fast as joining them would")]
    Settled,
    #[error("joining a warp's lanes is too much code where it is cold, or under -Os")]
    Cold,
    #[error("it is no dearer than joining a warp's lanes")]
    Cheap,
    #[error("each threadIdx.x has a cell of its own, so a warp has no atomic to save")]
    Distinct,
    #[error("only one threadIdx.x of a warp makes it, so there is no atomic to save")]
    OneLane,
}

impl NoWarp {
    /// Whether only a loop could still save an atomic, so that the remark should say how to get one.
    pub fn leaves_loops(self) -> bool {
        !matches!(self, Self::NeedsReduction | Self::AssemblerMerges | Self::BackendMerges)
    }
}
