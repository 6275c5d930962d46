//! What a rule about a change may look at.

use super::subject::Subject;
use crate::model::change::renames::Renames;
use crate::model::change::set::ChangeSet;

pub(crate) struct Comparison<'a> {
    pub base: &'a Subject<'a>,
    pub head: &'a Subject<'a>,
    pub renames: &'a Renames,
    pub set: ChangeSet<'a>,
}
