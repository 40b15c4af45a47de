//! From IR to the model and back: metadata, pointer origins, and keeping options and hints through
//! the optimiser. Nothing here knows which pass asks.

pub mod backoff_mark;
pub mod clobber;
pub mod convert;
pub mod cycle;
pub mod early_exit;
pub mod events;
pub mod exchange;
pub mod gathered;
pub mod hint_carriers;
pub mod hint_manifest;
pub mod hint_node;
pub mod hint_site;
pub mod inline_ptx;
pub mod loop_mark;
pub mod metadata;
pub mod nvvm;
pub mod operator_mark;
pub mod option_carriers;
pub mod outlined;
pub mod overruled;
pub mod pointer;
pub mod probe;
pub mod processor;
pub mod reader;
pub mod retry;
pub mod routine;
pub mod runtime;
pub mod source;
pub mod space_test;
pub mod team;
pub mod thread_scope;
pub mod trace;
pub mod written;
