//! Searches a document in each way that it can be read, so that no byte-order mark hides anything.

use crate::report::finding::{Code, Outcome};
use crate::syntax::document::Document;
use crate::syntax::text::{NotUtf8, Span, Text};

/// A fault in one reading of a document.
pub(super) struct Found {
    pub code: &'static Code,
    pub span: Span,
    pub message: String,
    pub subject: String,
}

pub(super) fn search(
    document: &Document,
    outcome: &mut Outcome,
    find: impl Fn(&Text) -> Vec<Found>,
) {
    for Found { code, span, message, subject } in find(&document.text) {
        outcome.report(code.at(document, span, message).about([subject]));
    }
    if let Some(NotUtf8::Utf16 { as_utf8 }) = &document.text.not_utf8 {
        for Found { code, span, message, subject } in find(as_utf8) {
            let line = as_utf8.line_of(span.range().start);
            let message = format!("on line {line} of this file when read as UTF-8: {message}");
            outcome.report(code.in_file(&document.path, message).about([subject]));
        }
    }
}
