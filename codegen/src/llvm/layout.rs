//! Asserts that the types shared with the shim are laid out as `shim/Layout.def` says.

use super::analysis::*;
use super::pass_builder::*;

include!(concat!(env!("OUT_DIR"), "/layout.rs"));
