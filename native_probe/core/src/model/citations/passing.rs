//! Which citations of a removed path or command are passed over, and why.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::procedure::Products;
use super::tense::{self, Exemption};
use crate::model::workspace::memory::Memory;
use crate::model::workspace::scope::Scope;
use crate::syntax::citation::Citation;
use crate::syntax::document::Document;

pub struct Passing<'a> {
    memory: &'a Memory,
    scope: &'a Scope<'a>,
    document: &'a Document,
    /// The document as the base has it, if it does.
    old: Option<&'a Document>,
    whole: OnceCell<Option<Exemption>>,
    products: OnceCell<Products>,
    /// Where each line of `old` starts.
    old_lines: OnceCell<HashMap<&'a str, usize>>,
}

impl<'a> Passing<'a> {
    pub fn new(
        memory: &'a Memory,
        scope: &'a Scope<'a>,
        document: &'a Document,
        old: Option<&'a Document>,
    ) -> Self {
        Self {
            memory,
            scope,
            document,
            old,
            whole: OnceCell::new(),
            products: OnceCell::new(),
            old_lines: OnceCell::new(),
        }
    }

    /// A skill that is handed out still answers for its own files.
    fn whole(&self) -> Option<Exemption> {
        let whole = || tense::of_document(self.document, self.memory, self.scope);
        self.whole.get_or_init(whole).filter(|&it| it != Exemption::HandedOut)
    }

    /// Whether the document's own commands write what is cited.
    pub fn is_made(&self, citation: &Citation) -> bool {
        let products = self.products.get_or_init(|| Products::of(self.document, self.memory));
        products.has_path(&citation.whole())
    }

    fn offset(&self, citation: &Citation) -> usize {
        self.document.text.span_of(citation.name).range().start
    }

    /// Any reason at all, for a citation that only may have meant what was removed.
    pub fn loosely(&self, citation: &Citation) -> Option<Exemption> {
        self.whole().or_else(|| tense::of_place(self.document, self.offset(citation)))
    }

    /// For what an earlier commit removed. An example that was real once is worth correcting, and so
    /// is a prohibition that now guards nothing.
    pub fn today(&self, citation: &Citation) -> Option<Exemption> {
        self.loosely(citation).filter(|it| !matches!(it, Exemption::Example | Exemption::Forbidden))
    }

    /// For what this change removes. Words that were said while it was still there do not mean
    /// that it is gone.
    pub fn at_the_change(&self, citation: &Citation) -> Option<Exemption> {
        let (text, exemption) = (&self.document.text, self.today(citation)?);
        let was_said = |old: &'a Document| {
            let starts = self.old_lines.get_or_init(|| {
                old.text.lines_from(1).map(|(at, line)| (line, old.text.start_of(at))).collect()
            });
            let column = self.offset(citation).saturating_sub(text.start_of(citation.line));
            let start = starts.get(text.line(citation.line));
            start.is_some_and(|start| tense::of_place(old, start + column) == Some(exemption))
        };
        let holds_anyway =
            matches!(exemption, Exemption::Record | Exemption::Optional | Exemption::Contrast);
        (holds_anyway || self.whole().is_some() || !self.old.is_some_and(was_said))
            .then_some(exemption)
    }
}
