//! The atomics that the atomic library's functions and the targets' builtins stand for.

use super::statement::operation;
use crate::model::{Operation, Order, Scope, Space, Spelling, Ty, WrittenAtomic};

/// The atomic that a function of this name makes.
pub fn read_call(name: &str) -> Option<(Spelling, WrittenAtomic)> {
    match name.strip_prefix("llvm.") {
        Some(intrinsic) => Some((Spelling::Builtin, builtin(intrinsic)?)),
        None => Some((Spelling::Library, library(name)?)),
    }
}

fn library(name: &str) -> Option<WrittenAtomic> {
    let rest = name.strip_prefix("__atomic_").or(name.strip_prefix("__sync_"))?;
    let words: Vec<_> = rest.split('_').collect();
    let operation = match words[..] {
        ["load", ..] => Operation::Load,
        ["store", ..] | ["lock", "release", ..] => Operation::Store,
        ["synchronize"] | ["thread", "fence"] => Operation::Fence,
        ["compare", ..] | [_, "compare", ..] => Operation::CompareExchange,
        ["exchange", ..] | ["test", ..] | ["lock", "test", ..] => operation("xchg", false, false)?,
        ["fetch", "and", word, _]
        | ["fetch", word, ..]
        | [word, "fetch", ..]
        | [word, "and", ..] => operation(word, false, false)?,
        _ => return None,
    };
    let bytes = words.last()?.parse::<u8>().ok();
    Some(WrittenAtomic {
        ty: bytes.map(|bytes| Ty::integer(u64::from(bytes) * 8)),
        ordering: name.starts_with("__sync_").then_some(Order::SeqCst),
        // The functions for any size take the size first.
        address: Some(usize::from(bytes.is_none())).filter(|_| operation != Operation::Fence),
        ..WrittenAtomic::new(operation)
    })
}

fn builtin(name: &str) -> Option<WrittenAtomic> {
    let words: Vec<_> = name.split('.').collect();
    let has = |word| words.contains(&word);
    let named = || words.iter().find_map(|word| operation(word, has("f") || has("pk"), false));
    let relaxed = |operation, address| WrittenAtomic {
        ordering: Some(Order::Relaxed),
        address,
        ..WrittenAtomic::new(operation)
    };
    let fence = WrittenAtomic { ordering: Some(Order::SeqCst), ..relaxed(Operation::Fence, None) };
    let scopes = [("cta", Scope::Workgroup), ("cluster", Scope::Cluster), ("gl", Scope::Device)];
    let scope =
        scopes.iter().find(|(word, _)| has(word)).map_or(Scope::System, |&(_, scope)| scope);
    Some(match words[..] {
        ["nvvm", "atomic", ..] => {
            WrittenAtomic { scope: Some(scope), ..relaxed(named()?, Some(0)) }
        }
        ["nvvm", "membar", _] | ["nvvm", "fence", "sc", _] => {
            WrittenAtomic { scope: Some(scope), ..fence }
        }
        ["amdgcn", ..] if has("atomic") => {
            let operation = match named() {
                _ if has("load") => Operation::Load,
                _ if has("store") => Operation::Store,
                named => named.unwrap_or(Operation::OtherUpdate),
            };
            match words[1] {
                "raw" | "struct" | "image" => {
                    WrittenAtomic { space: Some(Space::Global), ..relaxed(operation, None) }
                }
                _ => relaxed(operation, Some(0)),
            }
        }
        ["amdgcn", "ds", "append" | "consume" | "ordered", ..] => {
            relaxed(Operation::OtherUpdate, Some(0))
        }
        ["x86", "sse2", "mfence"] | ["aarch64", "dmb" | "dsb"] => fence,
        ["x86", word] if word.starts_with("cmpccxadd") => WrittenAtomic {
            ordering: Some(Order::SeqCst),
            ..relaxed(Operation::OtherUpdate, Some(0))
        },
        ["x86", word] => {
            let word =
                word.strip_prefix('a')?.strip_suffix("32").or(word[1..].strip_suffix("64"))?;
            relaxed(operation(word, false, false)?, Some(0))
        }
        ["aarch64", "ldxr" | "ldaxr" | "ldxp" | "ldaxp", ..] => {
            WrittenAtomic { is_exclusive: true, ..relaxed(Operation::Load, Some(0)) }
        }
        ["aarch64", "stxr" | "stlxr" | "stxp" | "stlxp", ..] => {
            WrittenAtomic { is_exclusive: true, ..relaxed(Operation::Store, None) }
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        for (name, expected) in [
            ("__atomic_load", Some("load")),
            ("__atomic_compare_exchange_16", Some("cmpxchg")),
            ("__atomic_fetch_and_16", Some("and")),
            ("__atomic_nand_fetch_8", Some("nand")),
            ("__sync_fetch_and_or_4", Some("or")),
            ("__sync_val_compare_and_swap_16", Some("cmpxchg")),
            ("__atomic_is_lock_free", None),
            ("__atomic_feraiseexcept", None),
            ("llvm.nvvm.atomic.cas.gen.i.cta.i32.p0", Some("cmpxchg")),
            ("llvm.nvvm.atomic.add.gen.f.sys.f32.p0", Some("fadd")),
            ("llvm.nvvm.membar.gl", Some("fence")),
            ("llvm.amdgcn.raw.ptr.buffer.atomic.smax.i32", Some("max")),
            ("llvm.amdgcn.raw.atomic.buffer.load.i32", Some("load")),
            ("llvm.x86.aor64", Some("or")),
            ("llvm.x86.addcarry.32", None),
            ("llvm.memcpy.element.unordered.atomic.p0.p0.i32", None),
        ] {
            let found = read_call(name).map(|(_, atomic)| atomic.operation.name());
            assert_eq!(found, expected, "{name}");
        }
    }
}
