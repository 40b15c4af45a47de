//! A list that only grows, so that any thread or signal handler may read it at any time.

use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::{iter, ptr};

use crate::system::{self, Zeroed};

pub struct List<T>(AtomicPtr<Node<T>>);

struct Node<T> {
    next: AtomicPtr<Self>,
    value: T,
}

// SAFETY: it is the empty list.
unsafe impl<T> Zeroed for List<T> {}
// SAFETY: both fields are.
unsafe impl<T: Zeroed> Zeroed for Node<T> {}

impl<T: Zeroed + 'static> List<T> {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    /// Adds a value that `fill` has made of zeros, on pages of its own. `None` if memory has run out.
    pub fn add(&self, fill: impl FnOnce(&mut T)) -> Option<&'static T> {
        let node = system::map::<Node<T>>()?;
        fill(&mut node.value);
        let node: &'static Node<T> = node;
        let link = |first| {
            node.next.store(first, Relaxed);
            Some(ptr::from_ref(node).cast_mut())
        };
        self.0.fetch_update(Release, Relaxed, link).ok().map(|_| &node.value)
    }

    /// The newest comes first.
    pub fn iter(&self) -> impl Iterator<Item = &'static T> + Clone + use<T> {
        // SAFETY: a node is whole before it is linked, and is never freed.
        let follow = |link: &AtomicPtr<Node<T>>| unsafe { link.load(Acquire).as_ref() };
        iter::successors(follow(&self.0), move |node| follow(&node.next)).map(|node| &node.value)
    }
}
