//! What history says is the one right answer to a broken link, import or anchor.

use super::subject::Subject;
use crate::base::fold::fold;
use crate::base::path::{RepoPath, joined};
use crate::model::history::likeness::likeness;
use crate::model::history::meaning;
use crate::model::history::removal::Moved;
use crate::model::workspace::tree::{Listing, Target};
use crate::report::finding::Finding;
use crate::syntax::document::Document;
use crate::syntax::text::Text;

/// Where the file is now that `written` named, from `folder`, on a line of `document`.
pub(super) fn moved(
    subject: &Subject,
    document: &Document,
    line: u32,
    folder: &str,
    written: &str,
    to: &str,
) -> Option<Moved> {
    let (history, tree) = (subject.memory.history.as_ref()?, &subject.memory.tree);
    let path = |folder| joined(folder, to).map(|path| RepoPath::from_escaped(&path));
    let origin = history.origin(&document.path, document.text.line(line), written);
    // The document may be what moved, and have taken the link along.
    let then = origin
        .as_ref()
        .filter(|_| folder == document.path.parent())
        .and_then(|origin| path(origin.document.parent()).filter(|path| origin.had(path)));
    let path = then.or_else(|| path(folder))?;
    match tree.follow("", &path) {
        Target::File(_) | Target::Folder(_) => Some(Moved { to: path, is_sure: true }),
        _ => history.removal_of(tree, &path, |_| true, origin.as_ref())?.moved,
    }
}

/// The one path that differs from `written`, read from `folder`, only in case.
pub(super) fn recased(subject: &Subject, folder: &str, written: &str) -> Option<Moved> {
    let to = subject.files.in_its_case(folder, written)?;
    let path = RepoPath::from_escaped(&joined(folder, written)?);
    // If both spellings were once there together, they are two things.
    let in_base = |path| !matches!(subject.ignoring.tree.follow("", path), Target::Missing);
    let is_another = (in_base(&path) && in_base(&to))
        || subject.memory.history.as_ref().is_some_and(|history| history.had_both(&path, &to));
    Some(Moved { to, is_sure: !is_another })
}

/// Suggests what was meant by a `path` from `folder`, which is written after a `sign` such as `@`.
/// The fix is safe only if it corrects the path's case.
pub(super) fn guessed(
    subject: &Subject,
    finding: Finding,
    text: &Text,
    folder: &str,
    sign: &str,
    path: &str,
) -> Finding {
    let meant = subject.files.meant(folder, path).map(|meant| format!("{sign}{meant}"));
    let mut finding = finding.correcting(text, &format!("{sign}{path}"), meant);
    if let Some(fix) = finding.fix.as_mut().filter(|fix| fix.is_safe) {
        fix.is_safe = recased(subject, folder, path).is_some_and(|moved| moved.is_sure);
    }
    finding
}

/// The anchor of the one new heading that stands over the text which `anchor` stood over, and
/// whether that heading and those above it still say the same.
pub(super) fn retitled(
    subject: &Subject,
    target: &Document,
    anchor: &str,
) -> Option<(String, bool)> {
    let has = |document: &Document, anchor: &str| {
        document.body.outline.anchors().binary_search(&fold(anchor)).is_ok()
    };
    let old =
        subject.memory.history.as_ref()?.earlier(&target.path).find(|old| has(old, anchor))?;
    let (was, (_, level, text)) =
        sections(&old).enumerate().find(|(_, (other, ..))| fold(other) == anchor)?;
    let mut heirs = sections(target).enumerate().filter(|(_, (new, ..))| !has(&old, new)).filter(
        |(_, (_, new_level, new_text))| {
            let is_alike = text.split_whitespace().count() >= 3
                && likeness(text.as_bytes(), new_text.as_bytes()) >= 50;
            is_alike && (*new_level == level || *new_text == text)
        },
    );
    let (now, (anchor, ..)) = heirs.next().filter(|_| heirs.next().is_none())?;
    Some((anchor, titles(&old, was) == titles(target, now)))
}

/// What a heading says, and what each heading above it says, short of the document's title.
fn titles(document: &Document, at: usize) -> Vec<Vec<String>> {
    let headings = &document.body.outline.headings;
    let mut below = u8::MAX;
    let chain = headings[..=at].iter().rev().filter(|heading| {
        let is_title = heading.level == 1 && heading.line == headings[0].line && below != u8::MAX;
        let is_above = heading.level < below;
        below = below.min(heading.level);
        is_above && !is_title
    });
    let is_struck = |line| document.text.line(line).contains("~~");
    chain.map(|heading| meaning::of_heading(&heading.text, is_struck(heading.line))).collect()
}

/// Each heading's anchor and level, and the text up to the next heading that is not below it.
fn sections(document: &Document) -> impl Iterator<Item = (String, u8, &str)> {
    let outline = &document.body.outline;
    outline.heading_anchors().enumerate().map(|(at, anchor)| {
        let heading = &outline.headings[at];
        let next = outline.headings[at + 1..].iter().find(|next| next.level <= heading.level);
        let end = next.map_or(u32::MAX, |next| next.line);
        (anchor, heading.level, document.text.between(heading.last_line + 1, end))
    })
}
