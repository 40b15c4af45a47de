//! Makes an update pending. This is where a checked loop spends its time, so the common cases come
//! first: the site has claimed the cell already, or it has just claimed another.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Relaxed, Release};

use super::conflict::Use;
use super::process;
use super::site::Site;
use super::thread::Thread;

#[inline]
pub fn gather(thread: &Thread, address: usize, site: &'static Site) {
    match thread.claims.cell(address, site.size) {
        // Whatever has touched the cell since it was claimed has been judged.
        Some(cell) if thread.claims.is_sites(cell.load(Relaxed), site) => {}
        Some(cell) => claim_beside(thread, address, site, cell),
        None => claim(thread, address, site),
    }
}

#[inline]
fn claim_beside(thread: &Thread, address: usize, site: &'static Site, cell: &AtomicU64) {
    let is_free = !thread.claims.is_open(cell.load(Relaxed)) && address & (site.size - 1) == 0;
    match thread.recent_ticket(site) {
        Some(ticket) if is_free => publish(address, site, cell, ticket),
        _ => claim(thread, address, site),
    }
}

#[inline(never)]
fn claim(thread: &Thread, address: usize, site: &'static Site) {
    let held = thread.claims.on_cell(address, site.size);
    if held.is_some_and(|(_, held)| held.is_like(site)) {
        return;
    }
    // This goes first, since the new claim may take the cell from one that it conflicts with.
    process::get().inspect(|process| Use::by(site, address).check(process));
    let is_aligned = address & (site.size - 1) == 0;
    let Some(holder) = thread.holder(address, site).filter(|_| is_aligned) else { return };
    let held = held.and_then(|_| thread.claims.on_cell(address, site.size));
    if held.is_some_and(|(claim, held)| held.outlasts(site) && claim.holder().depth <= holder.depth)
    {
        return;
    }
    match thread.claims.make_cell(address, site.size).zip(thread.ticket(site, holder)) {
        Some((cell, ticket)) => publish(address, site, cell, ticket),
        None => process::out_of_room(),
    }
}

#[inline]
fn publish(address: usize, site: &'static Site, cell: &AtomicU64, ticket: u64) {
    cell.store(ticket, Release);
    if let Some(process) = process::get().filter(|it| !it.filter.has_only(address, site.kind)) {
        mark(process, address, site);
    }
}

#[inline(never)]
fn mark(process: &process::Process, address: usize, site: &'static Site) {
    process.filter.add(address, site.kind);
    // Another thread may have claimed the cell meanwhile.
    Use::by(site, address).check(process);
}
