//! What would rid an atomic of its library call. The rules are asked, so a flag that is set already
//! or would not help is never named.

use super::processor::Processor;
use crate::model::AccessSite;

/// The least change of alignment and flags under which `is_inline` holds, in words.
pub(super) fn cure(
    site: &AccessSite,
    processor: &Processor,
    is_inline: impl Fn(&AccessSite, &Processor) -> bool,
) -> Option<String> {
    let aligned = AccessSite { misaligned: false, ..*site };
    let alignment = format!("alignas({}) on its type", site.ty.bits() / 8);
    if site.misaligned && is_inline(&aligned, processor) {
        return Some(format!("{alignment} would inline it"));
    }
    let (flag, features) = processor.arch.target().inlining_flag()?;
    let mut richer = processor.features.clone();
    richer.0.extend(features.iter().map(|&name| name.into()));
    is_inline(&aligned, &Processor::new(processor.arch, richer)).then(|| match site.misaligned {
        true => format!("{alignment} and {flag} would inline it"),
        false => format!("{flag} would inline it"),
    })
}
