//! What rules report: a [`finding`] for a fault, a [`gap`] for what was not checked. [`labels`] says
//! which findings are new, [`policy`] which deny, and [`result`] how they are summed up.

pub mod finding;
pub mod gap;
pub(crate) mod labels;
pub mod policy;
pub mod result;
