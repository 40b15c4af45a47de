// Cache hints on AMDGPU. The backend picks each processor's bits: slc, nt or th.

include "hints/Rules.td"

def Keep : Temporal<"amdgpu.locality">;
def Stream : Hint<"amdgpu.locality", "nontemporal", NonTemporal, "",
                  "the access is non-temporal",
                  [NotAtomic, NotVolatile, GlobalMemory, FixedSize]>;
