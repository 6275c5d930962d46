//! What a document says of the code: the [`names`], [`tools`] and [`versions`] that it cites.
//!
//! Each is only a candidate. Whether the repository ever had such a thing is for a rule to prove.

pub mod names;
pub mod tools;
pub mod versions;
mod words;
