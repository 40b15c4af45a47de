// Cache hints on AMDGPU. The backend picks each processor's bits: slc, nt or th.

include "hints/Rules.td"

def Keep : Temporal<"amdgpu.locality">;

class Stream<string effect, list<Need> needs = []>
    : Hint<"amdgpu.locality", "nontemporal", NonTemporal, "", effect,
           [NotAtomic, NotVolatile, GlobalMemory, FixedSize] # needs>;

def StreamAny : Stream<"the access is non-temporal">;

let AddedComplexity = 1 in
def StreamUniform : Stream<
    "the access is non-temporal, unless all lanes share its address and it "
    "becomes a scalar load, which loses the hint",
    [Need<Loads, "it needs a load">]>;
