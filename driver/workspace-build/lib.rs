//! This crate is only here to turn on the programs' feature `separate-plugin`.
//!
//! A build of the workspace includes it, and leaves the plugin beside the programs. `cargo install`
//! builds the programs alone and copies nothing else, so there they must carry the plugin.
