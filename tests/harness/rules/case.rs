//! A site in the IR's terms: the fields of `Case` in tests/matrix/cases.py.

use atomcc_pragma::Lowering;
use atomcc_rules::model::{AtomicSite, Heat, Op, Order, Scope, Space, Ty};
use atomcc_rules::rules::Arch;
use serde_json::{Value, json};

/// Whether some IR for the architecture reads as this site.
pub fn exists(site: &AtomicSite, arch: Arch) -> bool {
    let is_integer = site.ty <= Ty::I64 && !site.pointer;
    let is_bitwise = matches!(site.op, Op::And | Op::Or | Op::Xor);
    let may_merge = arch.target().merges_lanes()
        && matches!(site.space, Space::Global | Space::Shared)
        && (site.skip_unchanged || site.backoff);
    let has_constant = site.zero_operand || site.bit_test || site.sign_operand;
    let impossible = [
        site.pointer && (site.op, site.ty) != (Op::Xchg, Ty::I64),
        site.misaligned && site.ty == Ty::I8,
        site.zero_operand && !is_integer,
        site.bit_test && !(is_integer && is_bitwise && site.result_used && !site.zero_operand),
        site.flag_test && !(is_integer && is_bitwise && site.result_used && !has_constant),
        site.sign_operand
            && (!is_integer || site.op != Op::Xor || site.zero_operand || site.bit_test),
        site.element != Ty::F32 && !matches!(site.ty, Ty::Vec64 | Ty::Vec128),
        site.mergeable && !may_merge,
        site.keep_denormals && site.ignore_denormal_mode,
    ];
    !impossible.contains(&true)
        && address_space(site.space, arch).is_some()
        && scope(site.scope, arch).is_some()
}

pub fn fields(site: &AtomicSite, arch: Arch) -> Value {
    let those = |all: &[(bool, &'static str)]| -> Vec<_> {
        all.iter().filter(|(holds, _)| *holds).map(|(_, name)| *name).collect()
    };
    let sign = (i128::MIN >> (128 - site.ty.bits().min(128))).to_string();
    json!({
        "op": site.op.name(),
        "type": if site.pointer { "ptr" } else { ir_type(site) },
        "space": address_space(site.space, arch),
        "scope": scope(site.scope, arch),
        "ordering": ordering(site.order),
        "used": site.result_used,
        "volatile": site.volatile,
        "misaligned": site.misaligned,
        "operand": match site.op {
            _ if site.zero_operand => "0",
            _ if site.sign_operand => &sign,
            Op::And if site.bit_test => "-5",
            _ if site.bit_test => "4",
            _ => "%v",
        },
        "tests_sign": site.flag_test,
        "mask": site.bit_test.then_some(4),
        "tags": those(&[
            (site.no_remote_memory, "no.remote.memory"),
            (site.no_fine_grained_memory, "no.fine.grained.memory"),
            (site.ignore_denormal_mode, "ignore.denormal.mode"),
        ]),
        "options": those(&[
            (site.keep_denormals, "keep.denormals !{}"),
            (site.ignore_nans, "ignore.nans !{}"),
            (site.packed, "packed !{}"),
            (site.skip_unchanged, "skip.unchanged !{}"),
            (site.backoff, "backoff !{}"),
            (site.lowering == Lowering::Cas, r#"lowering !{!"cas"}"#),
        ]),
        "flushes_denormals": site.flushes_denormals,
        "in_kernel": site.mergeable,
        "in_loop": site.heat == Heat::Hot,
    })
}

pub fn ordering(order: Order) -> &'static str {
    if order == Order::Relaxed { "monotonic" } else { order.name() }
}

pub fn address_space(space: Space, arch: Arch) -> Option<u32> {
    (0..8).find(|&number| arch.target().space(number) == space)
}

pub fn scope(scope: Scope, arch: Arch) -> Option<&'static str> {
    let names =
        ["", "agent", "device", "cluster", "workgroup", "block", "wavefront", "singlethread"];
    names.into_iter().find(|name| arch.target().scope(name) == Some(scope))
}

fn ir_type(&AtomicSite { op, ty, element, .. }: &AtomicSite) -> &'static str {
    match ty {
        Ty::I8 | Ty::I16 | Ty::I32 | Ty::I64 | Ty::I128 => ty.name(),
        Ty::F16 => "half",
        Ty::BF16 => "bfloat",
        Ty::F32 => "float",
        Ty::F64 => "double",
        Ty::F128 => "fp128",
        Ty::V2F16 => "<2 x half>",
        Ty::V2BF16 => "<2 x bfloat>",
        Ty::Vec16 => "<1 x half>",
        Ty::Vec32 => "<1 x float>",
        Ty::Vec64 if element == Ty::F16 => "<4 x half>",
        Ty::Vec64 if element == Ty::F64 => "<1 x double>",
        Ty::Vec128 if element == Ty::F16 => "<8 x half>",
        Ty::Vec128 if element == Ty::F64 => "<2 x double>",
        Ty::Vec64 => "<2 x float>",
        Ty::Vec128 => "<4 x float>",
        Ty::Huge if matches!(op, Op::FMaximum | Op::FMinimum) => "<2 x fp128>",
        Ty::Huge if op.is_float() => "<8 x float>",
        Ty::Huge => "i256",
    }
}
