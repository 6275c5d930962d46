//! Which facts hold when ([`timeline`]), and their rows in the [`index`].

pub mod index;
pub mod timeline;
