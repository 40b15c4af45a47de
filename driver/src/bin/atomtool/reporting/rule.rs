//! What each outcome and finding means, for a reader who has only the report.

pub struct Rule {
    pub summary: &'static str,
    pub description: &'static str,
    pub help: &'static str,
}

const NOTHING_TO_DO: &str = "Nothing needs to change.";

impl Rule {
    /// `id` is an entry's outcome, `promise`, or the name of a finding.
    pub fn named(id: &str) -> Self {
        let (summary, description, help) = match id {
            "native" => (
                "An atomic that is a native instruction",
                "The processor does it in one instruction, with no retry.",
                NOTHING_TO_DO,
            ),
            "llsc" => (
                "An atomic that is an LL/SC loop",
                "A loop of exclusive loads and stores retries until no other thread interferes.",
                "If the program's processors have atomic instructions, name one, as with -mcpu.",
            ),
            "cas" => (
                "An atomic that is a CAS loop",
                "A compare-and-swap is retried until no other thread interferes. Under \
                 contention that is far slower than a native instruction.",
                "`atomtool explain` says why, and which option of `#pragma clang atomic` would \
                 give a native instruction. Use it only if you can keep its promise.",
            ),
            "source-loop" => (
                "A CAS loop that the source spells out",
                "The source, or a header that it uses, retries a compare-and-swap.",
                "In a block with `#pragma clang atomic`, a loop whose update is one atomic \
                 operation becomes that operation.",
            ),
            "cmpxchg" => (
                "A compare-exchange that is not retried",
                "No loop leads back to this compare-exchange.",
                NOTHING_TO_DO,
            ),
            "libcall" => (
                "An atomic that is a library call",
                "A function such as libatomic's does it, and may take a lock.",
                "Align the object to its size, and name a processor that has the instruction, as \
                 with -mcx16 or an -mcpu with LSE.",
            ),
            "combined" => (
                "An update that is combined with others",
                "The update joins a total, which one atomic applies later.",
                "Check that no thread relies on seeing the update while the loop runs.",
            ),
            "plain" => (
                "An atomic that is a plain access",
                "An ordinary load or store is enough for it.",
                NOTHING_TO_DO,
            ),
            "deleted" => (
                "An atomic that the optimiser wrongly removes",
                "The program does not have the update that the source asks for.",
                "The result's message gives the cause and the cure.",
            ),
            "error" => (
                "An atomic that LLVM cannot compile",
                "The target has no way to do this operation on this type and memory.",
                "Use a type, an alignment and a memory that the target supports.",
            ),
            "unknown" => (
                "An atomic on a target with no rules",
                "atomcc leaves it to LLVM, and cannot say what it becomes.",
                "Read the assembly to see what it became.",
            ),
            "unread" => (
                "Code that was not understood",
                "It may hold an atomic or a retry loop that the report does not list.",
                "Read the code yourself, and then accept it with --baseline.",
            ),
            "promise" => (
                "An atomic that rests on a promise",
                "Its instruction is right only if an option's promise holds, such as that the \
                 memory is not fine-grained. A target's defaults make such promises too.",
                "If the promise may not hold, turn the option off with `#pragma clang atomic`.",
            ),
            "split-lock" => (
                "An atomic that may cross a cache line",
                "A locked instruction on two cache lines stalls every core, and Linux may slow or \
                 end the process for it.",
                "Align the object to its size.",
            ),
            "miscompiled" => (
                "An atomic that stock Clang gets wrong",
                "The code asks nothing of atomcc, so it has Clang's fault.",
                "The result's message gives the fault and the cure.",
            ),
            "narrow-scope" => (
                "An atomic of block scope on global memory",
                "It is atomic only among the threads of one block, yet other blocks can reach \
                 that memory.",
                "Use device scope, unless each block keeps to cells of its own.",
            ),
            "order-dependent" => (
                "A floating-point sum that depends on the order of threads",
                "Floating-point addition is not associative, so the total may differ between runs.",
                "If runs must agree to the bit, sum integers, or reduce in a fixed order.",
            ),
            "hint-applied" => (
                "A cache hint that is applied",
                "The access has the cache behaviour that was asked for.",
                NOTHING_TO_DO,
            ),
            "hint-dropped" => (
                "A cache hint that is dropped",
                "The access is compiled as if it had no hint.",
                "The result's message says why. Remove the hint, or use one that the target has.",
            ),
            _ => (
                "Something to know about an atomic",
                "atomtool found this while it examined an atomic.",
                "The result's message has the details.",
            ),
        };
        Self { summary, description, help }
    }
}
