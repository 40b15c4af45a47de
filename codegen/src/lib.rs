//! atomcc's middle-end.
