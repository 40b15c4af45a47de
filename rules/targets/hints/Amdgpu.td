// Cache hints on AMDGPU. The backend picks each processor's bits: slc, nt or th.

include "hints/Rules.td"

def Keep : Temporal<"amdgpu.locality">;

// Before gfx12 a scalar load takes whole, aligned words.
def PerLane : Need<Not<AllOf<[Uniform, In<Global>, AnyOf<[AlignedTo<4>, IsGFX12]>]>>,
                   "all lanes share its address, so it may become a scalar "
                   "load, which has no non-temporal form">;

def Stream : Hint<"amdgpu.locality", "nontemporal", NonTemporal, "",
                  "the access is non-temporal",
                  [NotAtomic, NotVolatile, GlobalMemory, FixedSize, PerLane]>;
