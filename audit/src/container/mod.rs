//! The formats in which compilers embed device code.

pub mod bundle;
pub mod fatbin;
mod image;
pub mod offload;

pub use self::image::Image;
