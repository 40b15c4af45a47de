// Cache hints on RISC-V: the prefixes of Zihintntl.

include "hints/Rules.td"

def Keep : Temporal<"riscv.locality">;

// `domain` is the backend's number for the prefix.
class Prefix<string name, int domain>
    : Hint<"riscv.locality", "ntl_" # name, NonTemporal, !cast<string>(domain),
           "the access has the prefix ntl." # name,
           [NotAtomic, NotVolatile, Need<Not<Masked>, "the access is masked">,
            Need<Feature<"zihintntl">, "it needs the Zihintntl extension">]>;

def InnermostPrivate : Prefix<"p1", 2>;
def AllPrivate : Prefix<"pall", 3>;
def InnermostShared : Prefix<"s1", 4>;
def AllLevels : Prefix<"all", 5>;
